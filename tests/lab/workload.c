/*
 * A workload with known answers. Each actor is a process that does one kind of work.
 * When all have ended, it prints as JSON what the kernel accounted to each of them
 * and the bytes that each moved through each file or socket.
 *
 * usage: workload SEED            about five seconds of mixed work
 *        workload storm SECONDS   as many system calls and switches as possible
 *        workload hog             keeps its CPU from every other thread until it is killed
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_TARGETS = 8, CHUNK = 4096, PORT = 7001 };

struct target {
    char name[48];
    long read, written;
};

struct actor {
    const char *name;
    void (*run)(void);
    pid_t pid;
};

static struct target *targets; /* the running actor's row of a table shared with the parent */
static char buffer[16 * CHUNK] __attribute__((aligned(CHUNK)));
static int seed, listener, ping[2], pong[2];

static long must(long result)
{
    if (result < 0) {
        perror("workload");
        _exit(1);
    }
    return result;
}

static struct target *target(const char *name)
{
    struct target *row = targets;
    while (row->name[0] && strcmp(row->name, name) != 0)
        row++;
    snprintf(row->name, sizeof row->name, "%s", name);
    return row;
}

static long got(const char *name, long bytes)
{
    target(name)->read += must(bytes);
    return bytes;
}
static long put(const char *name, long bytes)
{
    target(name)->written += must(bytes);
    return bytes;
}

static long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void burn(long ms)
{
    for (long end = cpu_ms() + ms; cpu_ms() < end;)
        for (volatile int i = 0; i < 400000; i++)
            ;
}

static void pin(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void spinner(void)
{
    burn(2200 + 37 * seed);
}
static void rival(void)
{
    pin(0);
    burn(300 + 11 * seed);
}

static void sleeper(void)
{
    for (int i = 0; i < 20 + seed; i++)
        usleep(100000);
}

static void *worker(void *rank)
{
    char name[16];
    snprintf(name, sizeof name, "worker-%ld", (long)rank);
    prctl(PR_SET_NAME, name);
    for (int i = 0; i < 10; i++) {
        burn(8 * (long)rank + seed);
        usleep(50000);
    }
    return NULL;
}

static void pool(void)
{
    pthread_t threads[3];
    for (long i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, worker, (void *)(i + 1));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

/* Every read and write call, then descriptors that are duplicated, reused or wrong. */
static void files(void)
{
    const char *a = "/data/a.bin", *b = "/data/b.bin", *c = "/data/sub/c.bin";
    struct iovec vector[] = {{buffer, 1000}, {buffer, 24 + seed}};
    int fd = must(open(a, O_CREAT | O_RDWR, 0644));
    for (int i = 0; i < 100 + seed; i++) {
        put(a, write(fd, buffer, CHUNK));
        put(a, pwrite(fd, buffer, 512, i * 512));
        put(a, writev(fd, vector, 2));
    }
    fsync(fd);
    lseek(fd, 0, SEEK_SET);
    while (got(a, read(fd, buffer, 3000)) > 0 && got(a, readv(fd, vector, 2)) > 0)
        got(a, pread(fd, buffer, 100, 0));

    int copy = must(fcntl(fd, F_DUPFD, 50));
    must(dup2(copy, 77));
    close(fd);
    put(a, write(77, buffer, 700 + seed));
    fd = must(open(b, O_CREAT | O_RDWR, 0644)); /* takes the number that a.bin had */
    put(b, write(fd, buffer, 900 + seed));

    for (int i = 0; i < 7; i++)
        if (read(999, buffer, CHUNK) >= 0 || open("/data/missing", O_RDONLY) >= 0)
            _exit(1);

    int directory = must(open("/data/sub", O_RDONLY | O_DIRECTORY));
    fd = must(openat(directory, "c.bin", O_CREAT | O_RDWR, 0644));
    put(c, write(fd, buffer, 1100 + seed));
}

/* Calls that move bytes between two descriptors: a read of one and a write of the other. */
static void copier(void)
{
    const char *from = "/data/from.bin", *to = "/data/to.bin";
    int in = must(open(from, O_CREAT | O_RDWR, 0644)), out = must(open(to, O_CREAT | O_RDWR, 0644));
    for (int i = 0; i < 8; i++)
        put(from, write(in, buffer, sizeof buffer));
    lseek(in, 0, SEEK_SET);
    put(to, got(from, sendfile(out, in, NULL, 50000 + seed)));
    put(to, got(from, copy_file_range(in, NULL, out, NULL, 60000 + seed, 0)));
}

static void direct(void)
{
    const char *path = "/data/direct.bin";
    int fd = must(open(path, O_CREAT | O_RDWR | O_DIRECT, 0644));
    for (int i = 0; i < 40 + seed; i++)
        put(path, write(fd, buffer, sizeof buffer));
    lseek(fd, 0, SEEK_SET);
    while (got(path, read(fd, buffer, sizeof buffer)) > 0)
        ;
}

static struct sockaddr_in address(void)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(PORT), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static void server(void)
{
    struct sockaddr_in peer;
    socklen_t size = sizeof peer;
    int fd = must(accept4(listener, (struct sockaddr *)&peer, &size, 0));
    while (got("socket", recv(fd, buffer, sizeof buffer, 0)) > 0)
        put("socket", send(fd, buffer, 100 + seed, 0));
}

static void client(void)
{
    struct sockaddr_in to = address();
    struct iovec request = {buffer, 2000 + seed}, reply = {buffer, sizeof buffer};
    int fd = must(socket(AF_INET, SOCK_STREAM, 0));
    must(connect(fd, (struct sockaddr *)&to, sizeof to));
    for (int i = 0; i < 150; i++) {
        put("socket", sendmsg(fd, &(struct msghdr){.msg_iov = &request, .msg_iovlen = 1}, 0));
        got("socket", recvmsg(fd, &(struct msghdr){.msg_iov = &reply, .msg_iovlen = 1}, 0));
        usleep(10000);
    }
}

static void pinger(void)
{
    for (int i = 0; i < 400 + seed; i++) {
        put("pipe", write(ping[1], buffer, 8));
        got("pipe", read(pong[0], buffer, 16));
    }
}

static void ponger(void)
{
    for (int i = 0; i < 400 + seed; i++) {
        got("pipe", read(ping[0], buffer, 8));
        put("pipe", write(pong[1], buffer, 16));
    }
}

/* Writes through a descriptor that its parent opened. */
static void heir(void)
{
    put("/data/inherited.log", write(100, buffer, 3000 + seed));
}

static void faulter(void)
{
    long pages = 6000 + 100 * seed;
    char *memory = mmap(NULL, pages * CHUNK, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * CHUNK, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++)
        memory[i * CHUNK] = 1;
}

/* Short-lived children, which a sampling top never sees. */
static void forker(void)
{
    for (int i = 0; i < 30 + seed; i++) {
        if (must(fork()) == 0)
            _exit(execl("/bin/true", "true", NULL));
        wait(NULL);
    }
}

/* A name and a path that must stay text on a terminal, in CSV and in JSON. */
static void odd(void)
{
    prctl(PR_SET_NAME, "=é\033[31m,\"日\xff");
    int fd = must(open("/data/na\xc3\xafve \033[2J,\"x\"\n.txt", O_CREAT | O_WRONLY, 0644));
    put("odd file", write(fd, buffer, 10));
    burn(30);
}

static struct actor actors[] = {
    {"spinner", spinner, 0}, {"rival-a", rival, 0},   {"rival-b", rival, 0},
    {"sleeper", sleeper, 0}, {"pool", pool, 0},       {"files", files, 0},
    {"copier", copier, 0},   {"direct", direct, 0},   {"server", server, 0},
    {"client", client, 0},   {"pinger", pinger, 0},   {"ponger", ponger, 0},
    {"heir", heir, 0},       {"faulter", faulter, 0}, {"forker", forker, 0},
    {"odd", odd, 0},
};
enum { ACTORS = sizeof actors / sizeof *actors };

/* Reads the actor's accounts while it is a zombie, when they are final. */
static void report(const struct actor *actor, const struct target *row, const char *end)
{
    char path[64];
    long run_ns, wait_ns, slices;
    struct rusage usage;
    int status;

    waitid(P_PID, actor->pid, &(siginfo_t){0}, WEXITED | WNOWAIT);
    usleep(20000);
    snprintf(path, sizeof path, "/proc/%d/schedstat", actor->pid);
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%ld %ld %ld", &run_ns, &wait_ns, &slices) != 3)
        exit(1);
    fclose(file);
    if (wait4(actor->pid, &status, 0, &usage) < 0 || status != 0)
        exit(1);

    printf("{\"actor\": \"%s\", \"pid\": %d, \"main_thread_cpu_ns\": %ld, \"main_thread_wait_ns\": "
           "%ld, "
           "\"main_thread_slices\": %ld, \"faults_with_children\": %ld, \"io\": {",
           actor->name, actor->pid, run_ns, wait_ns, slices, usage.ru_minflt + usage.ru_majflt);
    for (const struct target *t = row; t->name[0]; t++)
        printf("%s\"%s\": {\"read\": %ld, \"written\": %ld}", t == row ? "" : ", ", t->name,
               t->read, t->written);
    printf("}}%s\n", end);
}

static int mixed(void)
{
    struct target(*table)[MAX_TARGETS] = mmap(NULL, ACTORS * sizeof *table, PROT_READ | PROT_WRITE,
                                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct sockaddr_in at = address();

    must(system("rm -rf /data/* && mkdir /data/sub"));
    listener = must(socket(AF_INET, SOCK_STREAM, 0));
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    must(bind(listener, (struct sockaddr *)&at, sizeof at));
    must(listen(listener, 1));
    must(pipe(ping));
    must(pipe(pong));
    must(dup2(must(open("/data/inherited.log", O_CREAT | O_WRONLY, 0644)), 100));

    for (int i = 0; i < ACTORS; i++) {
        if ((actors[i].pid = must(fork())) == 0) {
            prctl(PR_SET_NAME, actors[i].name);
            targets = table[i];
            actors[i].run();
            _exit(0);
        }
        usleep(120000);
    }
    puts("[");
    for (int i = 0; i < ACTORS; i++)
        report(&actors[i], table[i], i + 1 < ACTORS ? "," : "");
    puts("]");
    return 0;
}

/* Pairs of processes that bounce a message over pipes, with file work in between. */
static int storm(int seconds)
{
    for (int pair = 0; pair < 12; pair++) {
        must(pipe(ping));
        must(pipe(pong));
        for (int side = 0; side < 2; side++) {
            if (must(fork()) != 0)
                continue;
            char name[32];
            snprintf(name, sizeof name, "/tmp/storm-%d-%d", pair, side);
            prctl(PR_SET_NAME, name + 5);
            alarm(seconds);
            for (unsigned round = 0;; round++) {
                int fd = must(open(name, O_CREAT | O_RDWR, 0644));
                for (int i = rand() % 6; i >= 0; i--)
                    must(rand() % 3 ? pread(fd, buffer, 64, 0)
                                    : write(fd, buffer, 1 + rand() % 200));
                close(fd);
                must(write(side ? pong[1] : ping[1], buffer, 8));
                must(read(side ? ping[0] : pong[0], buffer, 8));
                if (round % 2000 == 1999 && (fork() == 0 || wait(NULL) < 0))
                    _exit(0);
            }
        }
    }
    while (wait(NULL) > 0)
        ;
    return 0;
}

static int hog(void)
{
    must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 99}));
    for (;;)
        ;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "hog") == 0)
        return hog();
    if (argc == 3 && strcmp(argv[1], "storm") == 0)
        return storm(atoi(argv[2]));
    seed = argc == 2 ? atoi(argv[1]) : 0;
    return mixed();
}
