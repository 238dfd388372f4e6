#include "report/output.h"

#include "base/error.h"
#include "source/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { BUFFER_BYTES = 64 * 1024 };

struct Output {
    const char *path; /* NULL for standard output */
    FILE *stream;
    int fd;
    bool created, begun;
    int cause; /* of the first failure */
    char buffer[BUFFER_BYTES];
};

static void begin(Output *output)
{
    if (output->path && !output->begun && ftruncate(output->fd, 0) != 0 && errno != EINVAL)
        output->cause = errno;
    output->begun = true;
}

static ssize_t write_all(void *data, const char *bytes, size_t size)
{
    Output *output = data;
    begin(output);
    for (size_t done = 0; done < size && !output->cause;) {
        ssize_t length = write(output->fd, bytes + done, size - done);
        if (length < 0) /* a signal ends the wait for a reader that has stalled */
            output->cause = errno == EINTR ? EPIPE : errno;
        done += MAX(length, 0);
    }
    return output->cause ? 0 : (ssize_t)size;
}

Output *output_open(const char *path, GError **error)
{
    path = g_strcmp0(path, "-") == 0 ? NULL : path;
    if (path && path_is_in_trace(path)) {
        g_set_error(error, TOP_ERROR, STATUS_USAGE,
                    "%s is part of a trace, or would be; write elsewhere", path);
        return NULL;
    }
    bool created = path && access(path, F_OK) != 0;
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : STDOUT_FILENO;
    if (fd < 0) {
        g_set_error(error, TOP_ERROR, STATUS_FAILED, "cannot write %s: %s", path,
                    g_strerror(errno));
        return NULL;
    }
    Output *output = g_new0(Output, 1);
    output->path = path;
    output->fd = fd;
    output->created = created;
    output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = write_all});
    setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
    return output;
}

FILE *output_stream(Output *output)
{
    return output->stream;
}

bool output_has_no_reader(const Output *output)
{
    return poll(&(struct pollfd){.fd = output->fd}, 1, 0) > 0;
}

bool output_close(Output *output, bool succeeded, GError **error)
{
    g_autofree Output *owned = output;
    fclose(output->stream);
    if (succeeded)
        begin(output);
    if (output->path && close(output->fd) != 0 && !output->cause)
        output->cause = errno;
    if (output->path && output->created && !output->begun)
        unlink(output->path);
    return !output->cause || output->cause == EPIPE ||
           fail(error, "cannot write %s: %s", owned->path ? owned->path : "the output",
                g_strerror(output->cause));
}
