package sensor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"
)

// patience is how long a command has to end after SIGTERM.
const patience = 2 * time.Second

// runCommand returns when the command has ended for good, or has been stopped because ctx is done.
func (o RecordOptions) runCommand(ctx context.Context) error {
	if len(o.Command) == 0 {
		<-ctx.Done()
		return nil
	}
	for {
		cmd := exec.CommandContext(ctx, o.Command[0], o.Command[1:]...)
		cmd.Stdout, cmd.Stderr = o.Stdout, o.Stderr
		err := runGroup(cmd)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return fmt.Errorf("the command %q failed: %w", o.Command, err)
		case !o.Restart:
			return nil
		}
	}
}

// runGroup runs a command in a process group of its own, so that whatever it starts ends with it.
func runGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = patience
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails if nothing is left, as is usual
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // it ended well, but left a child that held its output
	}
	return err
}
