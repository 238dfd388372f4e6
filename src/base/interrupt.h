/* Lets long work end in good order when a signal asks the program to stop. */
#pragma once

/* From now on SIGINT, SIGTERM and SIGHUP are only noted. */
void interrupt_catch(void);

/* The signal that came, or 0. */
int interrupt_pending(void);

/* Forgets it, for work that the signal was the proper end of. */
void interrupt_clear(void);

/* Dies of the signal that came, if one did, as the shell expects. */
void interrupt_obey(void);
