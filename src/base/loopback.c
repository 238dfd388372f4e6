#include "base/loopback.h"

#include <glib.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

int loopback_bind(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) != 0 ||
                    getsockname(fd, (struct sockaddr *)&address, &size) != 0)) {
        close(fd);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return fd;
}

bool loopback_is_ours(int port)
{
    /* The addresses, the state 0A for listening, three columns of counters, and the user. */
    g_autofree char *line = g_strdup_printf(": %08X:%04X 0+:0+ 0A \\S+ \\S+ \\S+ +%u ",
                                            htonl(INADDR_LOOPBACK), port, geteuid());
    g_autofree char *table = NULL;
    return g_file_get_contents("/proc/net/tcp", &table, NULL, NULL) &&
           g_regex_match_simple(line, table, G_REGEX_RAW, 0);
}
