package files

import "errors"

const (
	maxRow        = 16 << 20 // the largest frame
	maxDepth      = 128
	maxSeparators = 1 << 20 // a cell costs 40 bytes to parse, even if it is empty
	maxZstdWindow = 128 << 20

	frameSearch   = 64 << 10
	formatSearch  = 256 << 10
	headerSearch  = 100 // rows
	bufferSize    = 64 << 10
	listedColumns = 40
)

var (
	errTooLong  = errors.New("the row is over 16 MiB: look for a quote or a bracket that is never closed")
	errLargeRow = errors.New("the row is over 16 MiB as JSON")
	errTooDeep  = errors.New("the row nests deeper than 128 levels")
	errTooWide  = errors.New("the row has over a million separators")
)
