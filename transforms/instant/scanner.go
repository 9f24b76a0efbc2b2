package instant

import (
	"strings"
	"unicode/utf8"
)

// A scanner takes tokens from the front of a text.
type scanner struct{ rest string }

// take consumes and returns the next byte if it is in set, else returns 0.
func (s *scanner) take(set string) byte {
	if s.rest == "" {
		return 0
	}
	for i := range len(set) {
		if s.rest[0] == set[i] {
			s.rest = s.rest[1:]
			return set[i]
		}
	}
	return 0
}

// skip consumes any run of the characters in set.
func (s *scanner) skip(set string) { s.rest = strings.TrimLeft(s.rest, set) }

// skipSpaces includes the no-break ones, which locale formats put before PM.
func (s *scanner) skipSpaces() {
	if s.rest != "" && (s.rest[0] == ' ' || s.rest[0] >= utf8.RuneSelf) {
		s.skip(" \u00a0\u202f")
	}
}

func (s *scanner) digits() string { return s.run(isDigit) }

func (s *scanner) word() string { return s.run(isLetter) }

func (s *scanner) run(member func(byte) bool) string {
	n := 0
	for n < len(s.rest) && member(s.rest[n]) {
		n++
	}
	token := s.rest[:n]
	s.rest = s.rest[n:]
	return token
}

// oneOf consumes the next word if it is among words, in any case, and returns
// its index, or -1.
func (s *scanner) oneOf(words ...string) int {
	ahead := *s
	next := ahead.word()
	for i, word := range words {
		if len(next) == len(word) && strings.EqualFold(next, word) {
			*s = ahead
			return i
		}
	}
	return -1
}

// name is oneOf for names that may be cut to three letters or more.
func (s *scanner) name(names []string) int {
	ahead := *s
	next := ahead.word()
	for i, name := range names {
		if len(next) >= 3 && len(next) <= len(name) && strings.EqualFold(next, name[:len(next)]) {
			*s = ahead
			return i
		}
	}
	return -1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// atoi is the value of a few digits that are already checked.
func atoi(digits string) int {
	n := 0
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// isShort reports whether digits can be a day, a month or an hour.
func isShort(digits string) bool { return len(digits) == 1 || len(digits) == 2 }
