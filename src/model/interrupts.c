/* Hard and soft interrupts. */
#include "model/state.h"

enum { SOFTIRQ_NET_RX = 3 };

static const char *const softirq_names[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                            "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};

static uint32_t number_of(const Record *record)
{
    bool soft = record->kind == RECORD_SOFTIRQ_ENTRY || record->kind == RECORD_SOFTIRQ_EXIT;
    return ((uint32_t)record->irq.number & ~IRQ_IS_SOFT) | (soft ? IRQ_IS_SOFT : 0);
}

void take_interrupt_entry(Model *model, Scene *scene)
{
    Core *core = scene->core;
    uint32_t number = number_of(scene->record), vector = number & ~IRQ_IS_SOFT;
    const char *name = record_text(scene->record);
    if (number & IRQ_IS_SOFT) {
        name = vector < G_N_ELEMENTS(softirq_names) ? softirq_names[vector] : "";
        core->depth = 0; /* it nests in nothing, so any exit that we wait for was missed */
    } else if (strcmp(name, "arch_timer") == 0 || strcmp(name, "twd") == 0 ||
               strcmp(name, "riscv-timer") == 0) {
        scene->machine->features |= HAS_TIMERS;
    }
    if (core->depth && core->interrupts[core->depth - 1].number == number)
        core->depth--;
    if (core->depth < MAX_INTERRUPTS)
        core->interrupts[core->depth++] = (Interrupt){name_of(model, name), number, scene->time};
}

void take_interrupt_exit(Model *model, Scene *scene)
{
    Core *core = scene->core;
    uint32_t number = number_of(scene->record);
    if (number == (IRQ_IS_SOFT | SOFTIRQ_NET_RX))
        core->loopback_sender = 0;
    for (unsigned depth = core->depth; depth--;) {
        const Interrupt *interrupt = &core->interrupts[depth];
        if (interrupt->number == number) {
            STATE(model, scene->time, scene->time - interrupt->began, FACT_IRQ, 0, core->id,
                  interrupt->name, number);
            core->depth = depth;
            return;
        }
    }
    state_oddity(model, scene->machine, ODD_EXIT_WITHOUT_ENTRY);
}

void take_timer(G_GNUC_UNUSED Model *model, Scene *scene)
{
    if (scene->record->kind == RECORD_TIMER_ENTRY)
        scene->core->timer_depth++;
    else if (scene->core->timer_depth)
        scene->core->timer_depth--;
}

uint32_t interrupt_as_waker(Model *model, const Core *core)
{
    if (core->timer_depth)
        return WAKER_IS_NAME | model->timer;
    if (!core->depth)
        return 0;
    const Catalog *catalog = model->catalog;
    const Interrupt *interrupt = &core->interrupts[core->depth - 1];
    const char *name = catalog_text(catalog, interrupt->name);
    if (!(interrupt->number & IRQ_IS_SOFT))
        return WAKER_IS_NAME | name_printf(model, "IRQ %u %s", interrupt->number, name);
    if (interrupt->number != (IRQ_IS_SOFT | SOFTIRQ_NET_RX) || !core->loopback_sender)
        return WAKER_IS_NAME | name_printf(model, "softirq %s", name);
    return WAKER_IS_SENDER | core->loopback_sender;
}
