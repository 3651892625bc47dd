package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// hasUsage reports whether this system says what CPU time and memory a process takes.
const hasUsage = true

// cpuTime returns the time that this process has run for, in itself and in the kernel.
func cpuTime() time.Duration {
	var ts unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &ts) // every Linux has this clock
	return time.Duration(ts.Nano())
}

// residentBytes returns the memory that this process holds.
func residentBytes() (int, error) {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var size, pages int
	_, err = fmt.Sscan(string(statm), &size, &pages)
	return pages * os.Getpagesize(), err
}
