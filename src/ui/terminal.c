#include "ui/terminal.h"

#include "base/error.h"
#include "ui/canvas.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

static const int caught[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP,
                             SIGCONT, SIGSEGV, SIGBUS, SIGABRT, SIGFPE,   SIGILL};

/* A process has one terminal, and signal handlers must reach it. */
static struct {
    SCREEN *screen;
    FILE *input;
    int signal_fd;
    struct sigaction before[NSIG];
    atomic_bool quit, resized, stop, continued, taken;
    struct termios modes; /* as they were */
    char farewell[256];   /* the sequences that undo ours */
} terminal;

static void on_crash(int number)
{
    if (atomic_exchange(&terminal.taken, false)) {
        (void)!write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
        tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
    }
    sigaction(number, &terminal.before[number], NULL);
    raise(number);
}

/* The program's own handler learns of it too, so that work outside the screen ends. */
static void on_quit(int number)
{
    const struct sigaction *before = &terminal.before[number];
    terminal.quit = true;
    if (!(before->sa_flags & SA_SIGINFO) && before->sa_handler != SIG_DFL &&
        before->sa_handler != SIG_IGN)
        before->sa_handler(number);
}

static void on_signal(int number)
{
    int saved_errno = errno;
    if (number == SIGWINCH)
        terminal.resized = true;
    else if (number == SIGTSTP)
        terminal.stop = true;
    else if (number == SIGCONT)
        terminal.continued = true;
    else if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
        on_quit(number);
    else
        on_crash(number);
    eventfd_write(terminal.signal_fd, 1);
    errno = saved_errno;
}

void terminal_catch_signals(void)
{
    terminal.signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    terminal.quit = false;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        sigaction(caught[i], &action, &terminal.before[caught[i]]);
}

void terminal_release_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        sigaction(caught[i], &terminal.before[caught[i]], NULL);
    close(terminal.signal_fd);
}

static void prepare_farewell(void)
{
    g_strlcpy(terminal.farewell, has_mouse() ? "\033[?1006;1000l" : "", sizeof terminal.farewell);
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence)
            g_strlcat(terminal.farewell, sequence, sizeof terminal.farewell);
    }
}

/* Terminals often send other sequences than their TERM promises, above all through tmux and SSH. */
static void learn_common_keys(void)
{
    static const struct {
        const char *sequence;
        int code;
    } keys[] = {
        {"\033[1~", KEY_HOME},  {"\033[7~", KEY_HOME},     {"\033[H", KEY_HOME},
        {"\033OH", KEY_HOME},   {"\033[4~", KEY_END},      {"\033[8~", KEY_END},
        {"\033[F", KEY_END},    {"\033OF", KEY_END},       {"\033[A", KEY_UP},
        {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT},     {"\033[D", KEY_LEFT},
        {"\033[11~", KEY_F(1)}, {"\033[12~", KEY_F(2)},    {"\033[13~", KEY_F(3)},
        {"\033[14~", KEY_F(4)}, {"\033[1;2C", KEY_SRIGHT}, {"\033[1;2D", KEY_SLEFT},
        {"\033[Z", KEY_BTAB},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!key_defined(keys[i].sequence))
            define_key(keys[i].sequence, keys[i].code);
}

static bool can_place_cursor(void)
{
    int problem;
    if (setupterm(NULL, STDOUT_FILENO, &problem) != OK)
        return false;
    bool can = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return can;
}

bool terminal_start(GError **error)
{
    const char *type = g_getenv("TERM");
    if (!can_place_cursor())
        return fail(error, "cannot draw on a terminal of type '%s'; set TERM, or use --report",
                    type ? type : "");
    terminal.input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    tcgetattr(STDOUT_FILENO, &terminal.modes);
    terminal.screen = terminal.input ? newterm(NULL, stdout, terminal.input) : NULL;
    if (!terminal.screen)
        return fail(error, "the screen needs a terminal; --report works without one");
    /* Raw, so that Ctrl-C reaches neither the decoders nor a recorded program. */
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    learn_common_keys();
    nodelay(stdscr, true);
    typeahead(-1);
    if (!g_getenv("ESCDELAY"))
        set_escdelay(25);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    canvas_start();
    prepare_farewell();
    terminal.taken = true;
    return true;
}

void terminal_stop(void)
{
    terminal.taken = false;
    endwin();
    delscreen(terminal.screen);
    if (terminal.input != stdin)
        fclose(terminal.input);
}

void terminal_wait(int fd, int milliseconds)
{
    struct pollfd fds[] = {{.fd = fileno(terminal.input), .events = POLLIN},
                           {.fd = terminal.signal_fd, .events = POLLIN},
                           {.fd = fd, .events = POLLIN}};
    poll(fds, G_N_ELEMENTS(fds), milliseconds);
    if (fds[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        terminal.quit = true;
    eventfd_t signals;
    eventfd_read(terminal.signal_fd, &signals);
}

/* `whom` is as kill() takes it. */
static void stop_until_continued(pid_t whom)
{
    terminal.taken = false;
    endwin();
    struct sigaction ours, standard = {.sa_handler = SIG_DFL};
    sigaction(SIGTSTP, &standard, &ours);
    kill(whom, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    refresh();
    terminal.taken = true;
    terminal.continued = true;
}

void terminal_suspend(void)
{
    stop_until_continued(0);
}

static void take_new_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    canvas_forget();
}

static Input named_key(const char *name)
{
    Input input = {.kind = INPUT_KEY};
    g_strlcpy(input.key, name, sizeof input.key);
    return input;
}

static Input character_input(wint_t character)
{
    switch (character) {
    case '\r':
    case '\n':
        return named_key("Enter");
    case '\t':
        return named_key("Tab");
    case '\033':
        return named_key("Esc");
    case '\b':
    case 0x7f:
        return named_key("Backspace");
    default:
        break;
    }
    Input input = named_key(character == ' ' ? "Space" : "");
    if (character < ' ')
        g_snprintf(input.key, sizeof input.key, "Ctrl-%c", (char)('@' + character));
    else if (g_unichar_isprint(character))
        g_unichar_to_utf8(character, input.typed);
    if (!*input.key)
        g_strlcpy(input.key, input.typed, sizeof input.key);
    return input;
}

static Input mouse_input(const MEVENT *event)
{
    Input input = {.kind = INPUT_REDRAW, .y = event->y, .x = event->x};
    if (event->bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED)) {
        input.kind = INPUT_WHEEL;
        input.turn = event->bstate & BUTTON4_PRESSED ? -1 : 1;
    } else if (event->bstate & BUTTON1_PRESSED) {
        input.kind = INPUT_PRESS;
    } else if (event->bstate & BUTTON1_RELEASED) {
        input.kind = INPUT_RELEASE;
    }
    return input;
}

static Input function_key_input(wint_t code)
{
    static const struct {
        wint_t code;
        const char *name;
    } names[] = {
        {KEY_UP, "Up"},
        {KEY_DOWN, "Down"},
        {KEY_LEFT, "Left"},
        {KEY_RIGHT, "Right"},
        {KEY_PPAGE, "PgUp"},
        {KEY_NPAGE, "PgDn"},
        {KEY_HOME, "Home"},
        {KEY_END, "End"},
        {KEY_ENTER, "Enter"},
        {KEY_BTAB, "Shift-Tab"},
        {KEY_SLEFT, "Shift-Left"},
        {KEY_SRIGHT, "Shift-Right"},
        {KEY_BACKSPACE, "Backspace"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].code == code)
            return named_key(names[i].name);
    Input input = {.kind = INPUT_REDRAW};
    if (code >= KEY_F(1) && code <= KEY_F(12)) {
        input.kind = INPUT_KEY;
        g_snprintf(input.key, sizeof input.key, "F%u", code - KEY_F0);
    }
    return input;
}

/* Curses makes one KEY_MOUSE of the events that arrive together, and gives the latest first. */
static bool next_mouse_input(bool fetch, Input *input)
{
    static MEVENT backlog[8];
    static unsigned count;
    while (fetch && count < G_N_ELEMENTS(backlog) && getmouse(&backlog[count]) == OK)
        count++;
    if (!count)
        return false;
    *input = mouse_input(&backlog[--count]);
    return true;
}

/* After an Escape: drops a control sequence that is no known key, lest its bytes act as keys. */
static bool skip_control_sequence(void)
{
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return true;
}

Input terminal_read(void)
{
    if (terminal.quit)
        return (Input){.kind = INPUT_QUIT};
    if (atomic_exchange(&terminal.stop, false))
        stop_until_continued(getpid());
    Input input = {.kind = INPUT_REDRAW};
    if (atomic_exchange(&terminal.continued, false) || atomic_exchange(&terminal.resized, false)) {
        take_new_size();
        return input;
    }
    if (next_mouse_input(false, &input))
        return input;
    wint_t code;
    int status = get_wch(&code);
    if (status == ERR)
        return (Input){.kind = INPUT_NONE};
    if (status == OK)
        return code == '\033' && skip_control_sequence() ? input : character_input(code);
    return code == KEY_MOUSE && next_mouse_input(true, &input) ? input : function_key_input(code);
}
