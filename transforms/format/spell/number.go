package spell

// IsNumber reports whether text is a number as JSON spells one, which 007 is not.
func IsNumber[T string | []byte](text T) bool {
	at := 0
	skip := func(a, b byte) bool {
		found := at < len(text) && (text[at] == a || text[at] == b)
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		from := at
		for at < len(text) && text[at]-'0' <= 9 {
			at++
		}
		return at > from
	}
	if skip('-', '-'); !skip('0', '0') && !digits() || skip('.', '.') && !digits() {
		return false
	}
	if skip('e', 'E') {
		if skip('+', '-'); !digits() {
			return false
		}
	}
	return at == len(text)
}
