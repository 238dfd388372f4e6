/* What we know of system calls: what they do to descriptors, and their arguments' names. */
#include "source/rules.h"

typedef struct {
    const char *names; /* between spaces */
    CallRole role;
    const char *entry; /* the words fd, flags and other, as in a Rule */
    const char *text;
} CallRule;

#define ALWAYS_CLOSE_ON_EXEC "=524288"

/* args.N is for calls that may arrive as numbers. */
static const CallRule calls[] = {
    {"read readv pread64 pread preadv preadv2", CALL_READ, "fd|args.0 - -", 0},
    {"recv recvfrom recvmsg", CALL_READ, "fd - -", 0},
    {"write writev pwrite64 pwrite pwritev pwritev2", CALL_WRITE, "fd|args.0 - -", 0},
    {"send sendto sendmsg", CALL_WRITE, "fd - -", 0},
    {"recvmmsg recvmmsg_time64", CALL_READ_BATCH, "fd - -", 0},
    {"sendmmsg", CALL_WRITE_BATCH, "fd|args.0 - -", 0},
    {"sendfile sendfile64", CALL_COPY, "in_fd - out_fd", 0},
    {"splice copy_file_range", CALL_COPY, "fd_in|args.0 - fd_out|args.2", 0},
    {"tee", CALL_COPY, "fdin - fdout", 0},
    {"open creat", CALL_OPEN, "=-100 flags -", "filename|pathname"},
    {"openat", CALL_OPEN, "dfd flags -", "filename"},
    {"openat2", CALL_OPEN, "dfd|args.0 - -", "filename"},
    {"open_by_handle_at", CALL_OPEN, "- flags -", 0},
    {"close", CALL_CLOSE, "fd - -", 0},
    {"close_range", CALL_CLOSE_RANGE, "fd|args.0 flags|args.2 max_fd|args.1", 0},
    {"dup dup2 dup3", CALL_DUP, "oldfd|fildes flags -", 0},
    {"fcntl fcntl64", CALL_FCNTL, "fd cmd arg", 0},
    {"ioctl", CALL_IOCTL, "fd cmd -", 0},
    {"socket", CALL_SOCKET, "- type family", 0},
    {"socketpair", CALL_SOCKET_PAIR, "- type family", 0},
    {"connect", CALL_CONNECT, "fd - -", 0},
    {"accept accept4", CALL_ACCEPT, "fd flags -", 0},
    {"pipe pipe2", CALL_PIPE, "- flags -", 0},
    {"eventfd eventfd2 epoll_create epoll_create1 signalfd signalfd4 timerfd_create inotify_init "
     "inotify_init1 userfaultfd",
     CALL_CREATE, "- flags -", 0},
    {"memfd_create memfd_secret perf_event_open fanotify_init", CALL_CREATE, "- - -", 0},
    {"pidfd_open pidfd_getfd io_uring_setup mq_open", CALL_CREATE, "- " ALWAYS_CLOSE_ON_EXEC " -",
     0},
    {"clone", CALL_CLONE, "- clone_flags|flags -", 0},
    {"fork vfork", CALL_CLONE, "- =0 -", 0},
    {"clone3", CALL_CLONE, "- - -", 0},
    {"unshare", CALL_UNSHARE, "- unshare_flags -", 0},
    {"chdir", CALL_CHDIR, "- - -", "filename"},
    {"fchdir", CALL_CHDIR, "fd - -", 0},
    {"nanosleep clock_nanosleep clock_nanosleep_time64 poll ppoll ppoll_time64 select old_select "
     "pselect6 pselect6_time64 epoll_wait epoll_pwait epoll_pwait2",
     CALL_SLEEP, "epfd - -", 0},
};

static const CallRule plain_call = {"", CALL_PLAIN, "fd - -", 0};

static gpointer index_calls(G_GNUC_UNUSED gpointer unused)
{
    GHashTable *by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char **names = g_strsplit(calls[i].names, " ", -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(by_name, *name, (gpointer)&calls[i]);
    }
    return by_name;
}

void call_describe(Rule *rule)
{
    static GOnce once = G_ONCE_INIT;
    const CallRule *call = g_hash_table_lookup(g_once(&once, index_calls, NULL), rule->call);
    call = call ? call : &plain_call;
    rule->role = call->role;
    if (rule->kind == RECORD_CALL_ENTRY) {
        g_strlcpy(rule->words, call->entry, sizeof rule->words);
        rule->text = call->text;
        rule->peer = call->role == CALL_CONNECT;
    } else {
        bool pair = call->role == CALL_PIPE || call->role == CALL_SOCKET_PAIR;
        g_strlcpy(rule->words, pair ? "ret fildes.0|socket.0 fildes.1|socket.1" : "ret",
                  sizeof rule->words);
        rule->peer = call->role == CALL_ACCEPT;
    }
}

/* From 424 on, a number means the same call on every architecture that LTTng runs on. */
enum { FIRST_COMMON = 424, FIRST_X86_64 = 302 };

static const char *const common_calls[] = {
    "pidfd_send_signal",
    "io_uring_setup",
    "io_uring_enter",
    "io_uring_register",
    "open_tree",
    "move_mount",
    "fsopen",
    "fsconfig",
    "fsmount",
    "fspick",
    "pidfd_open",
    "clone3",
    "close_range",
    "openat2",
    "pidfd_getfd",
    "faccessat2",
    "process_madvise",
    "epoll_pwait2",
    "mount_setattr",
    "quotactl_fd",
    "landlock_create_ruleset",
    "landlock_add_rule",
    "landlock_restrict_self",
    "memfd_secret",
    "process_mrelease",
    "futex_waitv",
    "set_mempolicy_home_node",
};

static const char *const x86_64_calls[] = {
    "prlimit64",
    "name_to_handle_at",
    "open_by_handle_at",
    "clock_adjtime",
    "syncfs",
    "sendmmsg",
    "setns",
    "getcpu",
    "process_vm_readv",
    "process_vm_writev",
    "kcmp",
    "finit_module",
    "sched_setattr",
    "sched_getattr",
    "renameat2",
    "seccomp",
    "getrandom",
    "memfd_create",
    "kexec_file_load",
    "bpf",
    "execveat",
    "userfaultfd",
    "membarrier",
    "mlock2",
    "copy_file_range",
    "preadv2",
    "pwritev2",
    "pkey_mprotect",
    "pkey_alloc",
    "pkey_free",
    "statx",
    "io_pgetevents",
    "rseq",
};

static const struct {
    int id;
    const char *name;
} early_x86_64_calls[] = {
    {15, "rt_sigreturn"}, {56, "clone"},       {57, "fork"},        {58, "vfork"}, {59, "execve"},
    {131, "sigaltstack"}, {154, "modify_ldt"}, {158, "arch_prctl"}, {172, "iopl"}, {173, "ioperm"},
};

const char *call_named(int64_t id, bool x86_64)
{
    if (id >= FIRST_COMMON && id < FIRST_COMMON + (int64_t)G_N_ELEMENTS(common_calls))
        return common_calls[id - FIRST_COMMON];
    if (x86_64 && id >= FIRST_X86_64 && id < FIRST_X86_64 + (int64_t)G_N_ELEMENTS(x86_64_calls))
        return x86_64_calls[id - FIRST_X86_64];
    for (size_t i = 0; x86_64 && i < G_N_ELEMENTS(early_x86_64_calls); i++) {
        if (early_x86_64_calls[i].id == id)
            return early_x86_64_calls[i].name;
    }
    return NULL;
}
