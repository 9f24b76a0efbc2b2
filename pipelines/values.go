package pipelines

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/xhit/go-str2duration/v2"

	"github.com/plumbline/plumbline/io/store"
	"github.com/plumbline/plumbline/transforms/frame"
)

const day, century = 24 * time.Hour, 100 * 365 * 24 * time.Hour

// kafkaName is what Kafka allows in a topic's name. A feed's name is its default topic, and part of a group's name.
var kafkaName = regexp.MustCompile(`^[\w.-]{1,200}$`)

func parseName(text string) (string, error) {
	if !kafkaName.MatchString(text) {
		return "", fmt.Errorf("%q is not a name of up to 200 letters, digits, dots, dashes and underscores", text)
	}
	return text, nil
}

func parseAlgorithm(text string) (a frame.Algorithm, err error) {
	err = a.UnmarshalText([]byte(text))
	return a, err
}

func parseZone(text string) (string, error) {
	if _, err := time.LoadLocation(text); err != nil || text == "" || text == "Local" {
		return "", fmt.Errorf("%q is not a time zone such as UTC or Europe/Berlin", text)
	}
	return text, nil
}

func duration(least, most time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		d, err := str2duration.ParseDuration(text)
		switch {
		case err != nil:
			return 0, fmt.Errorf("%q is not a duration such as 500ms, 30s, 10m, 2h or 7d", text)
		case d < least:
			return 0, fmt.Errorf("%s is less than %s", text, str2duration.String(least))
		case d > most:
			return 0, fmt.Errorf("%s is more than %dd", text, most/day)
		case d%time.Millisecond != 0:
			return 0, fmt.Errorf("%s is not a whole number of milliseconds", text)
		default:
			return d, nil
		}
	}
}

func parseFrameSize(text string) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 64 || n > frame.MaxSize {
		return 0, fmt.Errorf("%q is not a size from 64B to 16MiB", text)
	}
	return int(n), nil
}

// parsePercent wants the sign, since 0.1 could be a tenth or a thousandth.
func parsePercent(text string) (float64, error) {
	number, signed := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := percent >= 0 && percent <= 100; err != nil || !inRange || !signed && percent != 0 {
		return 0, fmt.Errorf("%q is not a percentage from 0%% to 100%%, such as 0.1%%", text)
	}
	return percent / 100, nil
}

func parseTolerance(text string) (*float64, error) {
	if text == "none" {
		return nil, nil
	}
	fraction, err := parsePercent(text)
	return &fraction, err
}

func parseRestarts(text string) (bool, error) {
	if text != "allow" && text != "conflict" {
		return false, fmt.Errorf("%q is not allow or conflict", text)
	}
	return text == "allow", nil
}

// ParseShards reads a number of shards.
func ParseShards(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > store.MaxShards {
		return 0, fmt.Errorf("%q is not a number from 1 to %d", text, store.MaxShards)
	}
	return n, nil
}
