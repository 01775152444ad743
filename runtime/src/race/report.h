// What the detector prints, on standard error.
#ifndef WEFT_RACE_REPORT_H
#define WEFT_RACE_REPORT_H

#include "order.h"

// Reports that the running strand's access at a point races with an earlier one, unless their sites have been reported.
void weft_rt_race_report(uintptr_t address, weft_stamp earlier, uint32_t earlier_kind, weft_context point, uint32_t kind);

// Notes that a thread's tasks were not checked, as the detector was another thread's.
void weft_rt_race_note_unchecked(void);

#endif
