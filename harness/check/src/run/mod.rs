//! Schedules work over provider processes.
