package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns the files that patterns match, in order and each once. A pattern that is a file's name is that file.
func Glob(patterns []string) (paths []string, err error) {
	for _, pattern := range patterns {
		matches := []string{pattern}
		if info, err := os.Stat(pattern); err != nil {
			if matches, err = doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors()); err != nil {
				return nil, fmt.Errorf("--input %s: %w", pattern, err)
			}
		} else if info.IsDir() {
			return nil, fmt.Errorf("--input %s is a folder: name its files, as in '%s'", pattern, filepath.Join(pattern, "**", "*"))
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("--input %s matches no file", pattern)
		}
		for _, path := range matches {
			if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
				return nil, fmt.Errorf("--input %s is no plain file, and it has to be read more than once", path)
			}
			if path, err = filepath.Abs(path); err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
