AC_INIT([lttngtop], [1.0.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([DEPS], [babeltrace2 >= 2.0 glib-2.0 >= 2.68 ncursesw popt jansson libarchive
                           libxxhash libzstd lttng-ctl >= 2.12])

PKG_CHECK_EXISTS([babeltrace2 >= 2.1],
  [AC_DEFINE([HAVE_BABELTRACE_2_1], [1], [Define if Babeltrace is 2.1 or later.])])

# OPTIONAL_LIBRARY(option, VARIABLE, modules, purpose)
AC_DEFUN([OPTIONAL_LIBRARY], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do not $4])], [], [with_$1=check])
  AS_IF([test "$with_$1" != no],
    [PKG_CHECK_MODULES([$2], [$3],
      [AC_DEFINE([HAVE_$2], [1], [Define to $4.])],
      [AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$3 not found])])])])
])
OPTIONAL_LIBRARY([tracecmd], [TRACECMD], [libtracecmd >= 1.3 libtraceevent], [read trace.dat files])
AC_SEARCH_LIBS([dlsym], [dl])
OPTIONAL_LIBRARY([libdw], [LIBDW], [libdw], [name functions from their binaries])

AC_ARG_WITH([zsh-completion-dir],
  [AS_HELP_STRING([--with-zsh-completion-dir=DIR], [@<:@DATADIR/zsh/site-functions@:>@])],
  [], [with_zsh_completion_dir='${datadir}/zsh/site-functions'])
AC_SUBST([zshcompletiondir], [$with_zsh_completion_dir])

# The distribution's own Python is the one that has its pytest package.
AC_ARG_VAR([PYTHON], [the Python, with pytest, that runs the tests])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

# A program that is not installed looks for the demo beside its own folder.
AC_CONFIG_LINKS([demo/demo.tar.zst:demo/demo.tar.zst])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
