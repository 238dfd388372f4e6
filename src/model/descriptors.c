/* What system calls do to descriptors, and the bytes that they move. */
#include "model/state.h"

/* Linux's own values, whatever system we run on. */
enum {
    DUPLICATE = 0,
    SET_FLAGS = 2,
    DUPLICATE_CLOSE_ON_EXEC = 1030,
    IOCTL_KEEP_ON_EXEC = 0x5450,
    IOCTL_CLOSE_ON_EXEC = 0x5451,
    RANGE_UNSHARE = 2,
    RANGE_CLOSE_ON_EXEC = 4,
    UNSHARE_FILES = 0x400,
    OPEN_UNNAMED = 020000000,
    IN_PROGRESS = -115,
    FAMILY_UNIX = 1,
    FAMILY_INET = 2,
    FAMILY_INET6 = 10,
    FAMILY_NETLINK = 16,
    TYPE_MASK = 0xf,
    TYPE_STREAM = 1,
    TYPE_DATAGRAM = 2,
};

static bool has(int64_t flags, int64_t flag)
{
    return flags != UNKNOWN && flags & flag;
}

static OnExec on_exec_of(const Call *call)
{
    return has(call->flags, OPEN_CLOSE_ON_EXEC) ? CLOSE_ON_EXEC : KEEP_ON_EXEC;
}

static const Target *target_at(const Model *model, uint32_t target)
{
    return catalog_target(model->catalog, catalog_real_target(model->catalog, target));
}

static const char *path_of(const Model *model, uint32_t target)
{
    const char *path = catalog_text(model->catalog, target_at(model, target)->path);
    return path ? path : "";
}

static Name tidy_path(Model *model, const char *path)
{
    if (*path == '/' && (strstr(path, "/.") || strstr(path, "//") || g_str_has_suffix(path, "/"))) {
        g_autofree char *tidy = g_canonicalize_filename(path + strspn(path, "/") - 1, "/");
        return name_of(model, tidy);
    }
    while (g_str_has_prefix(path, "./") && path[2])
        path += 2;
    return name_of(model, path);
}

/* A relative path stays so when the working directory is unknown. 0 for an empty one. */
static Name resolve(Model *model, Task *task, int64_t directory, const char *path)
{
    if (!*path)
        return 0;
    const char *base = *path == '/' ? NULL
                       : directory == OPEN_AT_CWD
                           ? catalog_text(model->catalog, task->family->cwd)
                           : path_of(model, files_target(model, task, directory));
    g_autofree char *joined = base && *base ? g_strconcat(base, "/", path, NULL) : NULL;
    return tidy_path(model, joined ? joined : path);
}

void descriptors_enter(Model *model, Task *task, const char *text)
{
    Call *call = &task->call;
    switch (call->role) {
    case CALL_COPY:
        call->target[1] =
            files_target(model, task, call->other == UNKNOWN ? UNKNOWN : (int32_t)call->other);
        G_GNUC_FALLTHROUGH;
    case CALL_READ:
    case CALL_WRITE:
    case CALL_READ_BATCH:
    case CALL_WRITE_BATCH:
    case CALL_DUP:
        call->target[0] = files_target(model, task, call->fd);
        return;
    case CALL_OPEN:
        call->text = resolve(model, task, call->fd, text);
        if (call->text && has(call->flags, OPEN_UNNAMED))
            call->text =
                name_printf(model, "%s/(temporary file)", catalog_text(model->catalog, call->text));
        call->target[0] = call->text ? target_named(model, call->text, TARGET_FILE) : 0;
        return;
    case CALL_CLONE:
        task->clone_flags = call->flags;
        return;
    case CALL_CHDIR:
        call->text = resolve(model, task, OPEN_AT_CWD, text);
        break;
    case CALL_CONNECT:
        call->text = *text ? name_of(model, text) : 0;
        break;
    default:
        break;
    }
    if (call->fd < 0)
        return;
    call->target[0] = files_peek(files_of(task), call->fd);
    /* Another thread may be given the number before this call returns. */
    if (call->role == CALL_CLOSE)
        files_close(model, files_of(task), call->fd, call->fd);
}

static void state_transfer(Model *model, Task *task, FactKind kind, uint32_t target, int64_t result)
{
    bool batch = task->call.role == CALL_READ_BATCH || task->call.role == CALL_WRITE_BATCH;
    if (result > 0)
        STATE(model, model->now, batch ? 0 : MIN(result, INT32_MAX), kind, task->id,
              target ? target : files_target(model, task, UNKNOWN), batch);
}

static void give(Model *model, Task *task, int64_t fd, uint32_t target, OnExec on_exec)
{
    files_open(model, files_of(task), fd, target, on_exec);
    model->insight.target[0] = target;
}

static uint32_t socket_named(Model *model, const char *protocol, const char *peer)
{
    Name name = peer && *peer ? name_printf(model, "%s %s", *protocol ? protocol : "socket", peer)
                              : name_printf(model, "%s%ssocket", protocol, *protocol ? " " : "");
    return target_named(model, name, TARGET_SOCKET);
}

static uint32_t new_socket(Model *model, const Call *call)
{
    int64_t family = call->other, type = call->flags & TYPE_MASK;
    bool internet = family == FAMILY_INET || family == FAMILY_INET6;
    return socket_named(model,
                        family == FAMILY_UNIX               ? "unix"
                        : family == FAMILY_NETLINK          ? "netlink"
                        : internet && type == TYPE_STREAM   ? "tcp"
                        : internet && type == TYPE_DATAGRAM ? "udp"
                                                            : "",
                        NULL);
}

/* One of the same protocol as the call's socket. */
static uint32_t connected_socket(Model *model, const Call *call, const char *peer)
{
    static const char *const protocols[] = {"tcp", "udp", "unix", "netlink", ""};
    const char *const *protocol = protocols;
    while (!g_str_has_prefix(path_of(model, call->target[0]), *protocol))
        protocol++;
    return socket_named(model, *protocol, peer);
}

static void give_pair(Model *model, Task *task, const Record *exit)
{
    const Call *call = &task->call;
    int64_t first = record_word(exit, 1), second = record_word(exit, 2);
    if (first == UNKNOWN || second == UNKNOWN)
        return;
    int32_t maker = task->family->pid >= 0 ? task->family->pid : task->tid;
    uint32_t target = call->role == CALL_SOCKET_PAIR
                          ? new_socket(model, call)
                          : target_named(model,
                                         maker < 0 ? name_of(model, "pipe")
                                                   : name_printf(model, "pipe (pid %d, fd %d)",
                                                                 maker, (int)first),
                                         TARGET_PIPE);
    give(model, task, first, target, on_exec_of(call));
    give(model, task, second, target, on_exec_of(call));
}

static void give_anonymous(Model *model, Task *task, int64_t fd)
{
    const char *call = catalog_text(model->catalog, task->call.name);
    int length = (int)strcspn(call, "_124");
    task->family->has_timer |= g_str_has_prefix(call, "timerfd");
    give(model, task, fd,
         target_named(model, name_printf(model, "anon_inode:[%.*s]", length, call), TARGET_OTHER),
         on_exec_of(&task->call));
}

static void control(Model *model, Task *task, int64_t result)
{
    const Call *call = &task->call;
    bool fcntl = call->role == CALL_FCNTL;
    if (fcntl && (call->flags == DUPLICATE || call->flags == DUPLICATE_CLOSE_ON_EXEC))
        give(model, task, result, files_target(model, task, call->fd),
             call->flags == DUPLICATE ? KEEP_ON_EXEC : CLOSE_ON_EXEC);
    else if (fcntl && call->flags == SET_FLAGS)
        files_mark(files_of(task), call->fd, call->fd,
                   has(call->other, 1) ? CLOSE_ON_EXEC : KEEP_ON_EXEC);
    else if (!fcntl && (call->flags == IOCTL_CLOSE_ON_EXEC || call->flags == IOCTL_KEEP_ON_EXEC))
        files_mark(files_of(task), call->fd, call->fd,
                   call->flags == IOCTL_CLOSE_ON_EXEC ? CLOSE_ON_EXEC : KEEP_ON_EXEC);
}

static void close_many(Model *model, Task *task)
{
    const Call *call = &task->call;
    if (call->fd == UNKNOWN || call->other == UNKNOWN)
        return;
    if (has(call->flags, RANGE_UNSHARE))
        files_unshare(model, task);
    if (has(call->flags, RANGE_CLOSE_ON_EXEC))
        files_mark(files_of(task), call->fd, (uint32_t)call->other, CLOSE_ON_EXEC);
    else
        files_close(model, files_of(task), call->fd, (uint32_t)call->other);
}

static void change_directory(Model *model, Task *task)
{
    Name path = task->call.text ? task->call.text : target_at(model, task->call.target[0])->path;
    task->family->cwd = path && *catalog_text(model->catalog, path) == '/' ? path : 0;
}

static void change_table(Model *model, Task *task, const Record *exit)
{
    const Call *call = &task->call;
    int64_t result = exit->exit.result;
    switch (call->role) {
    case CALL_OPEN:
        give(model, task, result,
             call->target[0]
                 ? call->target[0]
                 : target_named(model, name_printf(model, "fd %d (name unknown)", (int)result),
                                TARGET_FILE),
             on_exec_of(call));
        break;
    case CALL_DUP:
        if (result != call->fd)
            give(model, task, result, call->target[0], on_exec_of(call));
        break;
    case CALL_FCNTL:
    case CALL_IOCTL:
        control(model, task, result);
        break;
    case CALL_CLOSE_RANGE:
        close_many(model, task);
        break;
    case CALL_SOCKET:
        give(model, task, result, new_socket(model, call), on_exec_of(call));
        break;
    case CALL_CONNECT:
        if (call->text || target_at(model, call->target[0])->kind != TARGET_SOCKET)
            files_retarget(model, files_of(task), call->fd,
                           connected_socket(model, call, catalog_text(model->catalog, call->text)));
        break;
    case CALL_ACCEPT:
        give(model, task, result, connected_socket(model, call, record_text(exit)),
             on_exec_of(call));
        break;
    case CALL_PIPE:
    case CALL_SOCKET_PAIR:
        give_pair(model, task, exit);
        break;
    case CALL_CREATE:
        give_anonymous(model, task, result);
        break;
    case CALL_UNSHARE:
        if (has(call->flags, UNSHARE_FILES))
            files_unshare(model, task);
        break;
    case CALL_CHDIR:
        change_directory(model, task);
        break;
    default:
        if (call->replaces_program)
            files_exec(model, task);
        break;
    }
}

void descriptors_return(Model *model, Task *task, const Record *exit)
{
    const Call *call = &task->call;
    int64_t result = exit->exit.result;
    switch (call->role) {
    case CALL_COPY:
        state_transfer(model, task, FACT_WRITE, call->target[1], result);
        G_GNUC_FALLTHROUGH;
    case CALL_READ:
    case CALL_READ_BATCH:
        state_transfer(model, task, FACT_READ, call->target[0], result);
        break;
    case CALL_WRITE:
    case CALL_WRITE_BATCH:
        state_transfer(model, task, FACT_WRITE, call->target[0], result);
        break;
    case CALL_CLONE:
        task->clone_flags = UNKNOWN;
        break;
    default:
        if ((result >= 0 || (call->role == CALL_CONNECT && result == IN_PROGRESS)) &&
            task != task->machine->nobody)
            change_table(model, task, exit);
    }
}
