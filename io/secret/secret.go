// Package secret resolves references to secrets. A job graph is logged and staged, so it carries the reference,
// and the process that needs the value looks it up.
package secret

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Ref is "env:NAME", "file:PATH", or a value that is no secret.
type Ref string

// IsRef reports whether r points to its value.
func (r Ref) IsRef() bool {
	return strings.HasPrefix(string(r), "env:") || strings.HasPrefix(string(r), "file:")
}

// In returns r with a relative path taken as relative to dir.
func (r Ref) In(dir string) Ref {
	if path, ok := strings.CutPrefix(string(r), "file:"); ok && !filepath.IsAbs(path) {
		return Ref("file:" + filepath.Join(dir, path))
	}
	return r
}

// Value returns what r stands for. A file's last line end is not part of it.
func (r Ref) Value() (string, error) {
	if name, ok := strings.CutPrefix(string(r), "env:"); ok {
		if value := os.Getenv(name); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", name)
	}
	if path, ok := strings.CutPrefix(string(r), "file:"); ok {
		data, err := os.ReadFile(path)
		return strings.TrimRight(string(data), "\r\n"), err
	}
	return string(r), nil
}
