#include "session/program.h"

#include "base/error.h"
#include "report/report.h"
#include "session/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_BYTES = 64 * 1024, PIPE_BYTES = 1024 * 1024 };

struct Program {
    const char *name;
    GPid pid; /* 0 once it has ended */
    int status;
    int *exec_error; /* shared with its process */
    bool hidden;
    int output; /* a pipe in place of the terminal, or -1 */
    GString *written;
    bool cut;
};

bool program_check(const char *name, GError **error)
{
    g_autofree char *path = g_find_program_in_path(name);
    return path || fail(error, "cannot run %s: %s", name,
                        strchr(name, '/') && access(name, F_OK) == 0 ? "it is not executable"
                                                                     : "no such program");
}

static void leave_terminal(int output)
{
    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (isatty(fd))
            dup2(fd == STDIN_FILENO ? open("/dev/null", O_RDONLY | O_CLOEXEC) : output, fd);
    }
}

Program *program_prepare(char **argv, char **environment, bool hidden, GError **error)
{
    g_autofree char *path = g_find_program_in_path(argv[0]);
    int *exec_error =
        mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2] = {-1, -1};
    pid_t parent = getpid();
    pid_t pid = exec_error == MAP_FAILED || (hidden && pipe2(ends, O_CLOEXEC) != 0) ? -1 : fork();
    if (pid < 0) {
        (void)fail(error, "cannot run %s: %s", argv[0], g_strerror(errno));
        return NULL;
    }
    if (pid == 0) {
        child_prepare(parent, SIGKILL);
        if (hidden)
            leave_terminal(ends[1]);
        kill(getpid(), SIGSTOP);
        execvpe(path ? path : argv[0], argv, environment ? environment : environ);
        *exec_error = errno;
        _exit(1);
    }
    siginfo_t stopped;
    while (waitid(P_PID, pid, &stopped, WSTOPPED | WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    if (hidden) {
        close(ends[1]);
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    }
    Program program = {argv[0], pid, 0, exec_error, hidden, ends[0], g_string_new(NULL), false};
    return g_memdup2(&program, sizeof program);
}

GPid program_pid(const Program *program)
{
    return program->pid;
}

void program_release(Program *program)
{
    if (program->pid)
        kill(program->pid, SIGCONT);
}

static void collect_output(Program *program)
{
    char bytes[KEPT_BYTES];
    GString *written = program->written;
    ssize_t length;
    for (int left = PIPE_BYTES;
         program->hidden && left > 0 && (length = read(program->output, bytes, sizeof bytes)) > 0;
         left -= (int)length) {
        g_string_append_len(written, bytes, length);
        program->cut |= written->len > KEPT_BYTES;
        g_string_erase(written, 0, MAX((gssize)written->len - KEPT_BYTES, 0));
    }
}

bool program_ends(Program *program, int milliseconds)
{
    collect_output(program);
    return child_ends(&program->pid, milliseconds, &program->status);
}

void program_stop(Program *program)
{
    child_end(&program->pid, program->hidden);
}

void program_free(Program *program)
{
    program_stop(program);
    collect_output(program);
    if (program->cut)
        report_note("%s wrote more than this, which is the end:", program->name);
    fwrite(program->written->str, 1, program->written->len, stderr);
    if (*program->exec_error)
        report_note("cannot run %s: %s", program->name, g_strerror(*program->exec_error));
    else if (WIFSIGNALED(program->status) && WTERMSIG(program->status) != SIGINT)
        report_note("%s was ended by a signal: %s", program->name,
                    g_strsignal(WTERMSIG(program->status)));
    else if (WIFEXITED(program->status) && WEXITSTATUS(program->status))
        report_note("%s exited with status %d", program->name, WEXITSTATUS(program->status));
    if (program->hidden)
        close(program->output);
    munmap(program->exec_error, sizeof(int));
    g_string_free(program->written, TRUE);
    g_free(program);
}
