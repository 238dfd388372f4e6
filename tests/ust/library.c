/* Built twice: as a library that subject.c links with, and as one that it opens. */
#ifndef ENTRY
#define ENTRY in_linked
#endif

static int in_library(int number)
{
    return number + 1;
}

int ENTRY(void)
{
    return in_library(in_library(0));
}
