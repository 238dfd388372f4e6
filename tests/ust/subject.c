/*
 * A program whose calls, allocations, lock waits and spans are known.
 * usage: subject LIBRARY PROGRAM, where PROGRAM is another build of it, for its child to run.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void trace_begin(int id);
void trace_end(int id);
void trace_fields(void);
int in_linked(void);

enum { HANDED_OVER = 100, NEVER_ENDED };

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static void *volatile kept;

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void leak(void)
{
    kept = malloc(7777);
}

/* The thread does nothing else, so that its figures hold none of the libraries' allocations. */
static void *allocate(void *unused)
{
    trace_begin(-1);
    void *blocks[10];
    for (int i = 0; i < 10; i++)
        blocks[i] = malloc(1000000);
    for (int i = 0; i < 10; i++)
        free(blocks[i]);
    kept = calloc(7, 1000);
    kept = realloc(kept, 20000);
    free(kept);
    kept = memalign(64, 640);
    free(kept);
    if (posix_memalign(&blocks[0], 64, 4096) == 0)
        free(blocks[0]);
    for (int i = 0; i < 3; i++)
        leak();
    trace_end(-1);
    return unused;
}

static void *wait_at_gate(void *unused)
{
    pthread_mutex_lock(&gate);
    trace_end(HANDED_OVER);
    pthread_mutex_unlock(&gate);
    return unused;
}

/* glibc marks a mutex with 2 once a thread waits for it. */
static void contend(void)
{
    pthread_t waiter;
    pthread_mutex_lock(&gate);
    trace_begin(HANDED_OVER);
    if (pthread_create(&waiter, NULL, wait_at_gate, NULL) != 0)
        exit(1);
    do
        usleep(20000);
    while (__atomic_load_n(&gate.__data.__lock, __ATOMIC_ACQUIRE) != 2);
    pthread_mutex_unlock(&gate);
    pthread_join(waiter, NULL);
    if (pthread_mutex_trylock(&gate) == 0)
        pthread_mutex_unlock(&gate);
}

static void serve(int id)
{
    trace_begin(id);
    usleep(1000);
    trace_end(id);
}

static void call_libraries(const char *path)
{
    in_linked();
    void *library = dlopen(path, RTLD_NOW);
    int (*in_opened)(void) = library ? dlsym(library, "in_opened") : NULL;
    if (!in_opened)
        exit(1);
    in_opened();
    dlclose(library);
}

static void before_exec(void)
{
    kept = malloc(5000000);
}

static void after_exec(void)
{
    leak();
}

static void spawn(const char *program)
{
    pid_t child = fork();
    if (child == 0) {
        before_exec();
        execl(program, program, NULL);
        _exit(1);
    }
    waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        after_exec();
        return 0;
    }
    pthread_t allocator;
    if (pthread_create(&allocator, NULL, allocate, NULL) != 0)
        return 1;
    pthread_join(allocator, NULL);
    fibonacci(10);
    contend();
    for (int id = 0; id < 5; id++)
        serve(id);
    trace_begin(NEVER_ENDED);
    trace_fields();
    call_libraries(argv[1]);
    spawn(argv[2]);
    return 0;
}
