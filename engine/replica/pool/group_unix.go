//go:build unix

package pool

import "syscall"

// ownGroup puts a child in a process group of its own: out of reach of the terminal's Ctrl-C, and with its own
// children. If the pool dies while such a child is stopped, the system hangs up on the whole group.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }
