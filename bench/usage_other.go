//go:build !linux

package main

import (
	"errors"
	"time"
)

// hasUsage reports whether this system says what CPU time and memory a process takes.
const hasUsage = false

// cpuTime stands in for the time that this process has run for.
func cpuTime() time.Duration { return time.Since(born) }

func residentBytes() (int, error) { return 0, errors.ErrUnsupported }
