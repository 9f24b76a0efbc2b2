//go:build !linux

package rig

import "os/exec"

func tie(*exec.Cmd) {}

func demote(*exec.Cmd, string) error { return nil }
