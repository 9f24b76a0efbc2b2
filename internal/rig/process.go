package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// Process is a child that has been started. On Linux it ends with this process, even if that is killed.
type Process struct {
	*exec.Cmd
	// Ended is closed once the child is gone and ProcessState is set.
	Ended <-chan struct{}
}

// Start starts a command.
func Start(cmd *exec.Cmd) (*Process, error) {
	tie(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState has it
		close(ended)
	}()
	return &Process{cmd, ended}, nil
}

// End sends a signal, and waits until the child is gone.
func (p *Process) End(signal os.Signal) {
	_ = p.Process.Signal(signal) // it may have ended already
	<-p.Ended
}

// serve starts a server with its output in a log, and waits until it answers.
func serve(ctx context.Context, cmd *exec.Cmd, logPath string, answers func(context.Context) bool) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = log, log
	p, err := Start(cmd)
	if err := errors.Join(err, log.Close()); err != nil {
		return nil, err
	}
	for {
		select {
		case <-p.Ended:
			text, _ := os.ReadFile(logPath)
			return p, fmt.Errorf("%s ended at its start: %s", cmd.Path, text[max(0, len(text)-2000):])
		case <-ctx.Done():
			p.End(os.Kill)
			return p, ctx.Err()
		case <-time.After(100 * time.Millisecond):
			if answers(ctx) {
				return p, nil
			}
		}
	}
}
