// Package rig starts the real parts that tests and benchmarks run against, on loopback.
package rig

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const module = "github.com/plumbline/plumbline"

// Root returns the top folder of the checkout.
func Root() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("find the checkout: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Build compiles the plumbline command into dir, and returns its path.
func Build(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, "plumbline")
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", path, module+"/cmd/plumbline").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build plumbline: %w: %s", err, out)
	}
	return path, nil
}

// Loopback returns the address of a port of this machine.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// FreePorts returns the first of n consecutive ports that were free just now. They lie below those that the system
// hands to outgoing connections, one of which could take a server's port while it starts or restarts.
func FreePorts(n int) (int, error) {
	const lowest, highest = 20000, 32000
	for range 100 {
		first, free := lowest+rand.IntN(highest-lowest), true
		for port := first; port < first+n && free; port++ {
			l, err := net.Listen("tcp", Loopback(port))
			free = err == nil && l.Close() == nil
		}
		if free {
			return first, nil
		}
	}
	return 0, fmt.Errorf("found no %d free ports in a row", n)
}
