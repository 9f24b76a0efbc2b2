//go:build unix

package rig

import (
	"os"
	"runtime"
	"syscall"
)

// PeakMB returns the most resident memory that a process, or any that it waited for, has had.
func PeakMB(state *os.ProcessState) float64 {
	usage, _ := state.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" { // bytes there, and KiB elsewhere
		return float64(usage.Maxrss) / 1e6
	}
	return float64(usage.Maxrss) * 1024 / 1e6
}
