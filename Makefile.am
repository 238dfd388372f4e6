AM_CPPFLAGS = -I$(srcdir)/src -include config.h -DPKGDATADIR='"$(pkgdatadir)"' \
	$(DEPS_CFLAGS) $(TRACECMD_CFLAGS) $(LIBDW_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra
ARFLAGS = cr
AM_MAKEFLAGS = --no-print-directory
LDADD = src/libtop.a $(DEPS_LIBS) $(TRACECMD_LIBS) $(LIBDW_LIBS) -lm

bin_PROGRAMS = src/lttngtop
noinst_LIBRARIES = src/libtop.a
src_libtop_a_SOURCES =
src_lttngtop_SOURCES =
check_PROGRAMS =
dist_man_MANS =
dist_pkgdata_DATA = demo/demo.tar.zst
dist_zshcompletion_DATA = completion/_lttngtop
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completion/lttngtop
EXTRA_DIST = LICENSE bootstrap quickstart
CLEANFILES =

include src/local.am
include src/ui/local.am
include src/session/local.am
include doc/local.am
include tests/local.am

# Bash loads a completion by the command's name.
install-data-hook:
	cd '$(DESTDIR)$(bashcompletiondir)' && rm -f lttngtoptrace && $(LN_S) lttngtop lttngtoptrace

uninstall-local:
	rm -f '$(DESTDIR)$(bashcompletiondir)/lttngtoptrace'

installcheck-local:
	'$(DESTDIR)$(bindir)/lttngtop' --demo --no-cache --report cputop | grep -q spinner

tidy: config.h
	find '$(srcdir)/src' '$(srcdir)/tests' -name '*.c' | xargs -P "$$(nproc)" -I FILE \
		clang-tidy --quiet FILE -- $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS) -I'$(srcdir)/tests'

.PHONY: tidy
