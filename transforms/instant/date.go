package instant

var (
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	months   = []string{
		"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december",
	}
)

// punctuation is what may stand around the name of a month or a weekday.
const punctuation = " ,-/."

func (p *parser) date() error {
	start := p.scanner
	lead := len(p.digits())
	p.scanner = start

	var ok bool
	switch {
	case lead == 4:
		ok = p.yearFirst()
	case lead >= 8:
		ok = p.compact()
	default:
		if a, b, year, numeric := p.yearLastNumeric(); numeric {
			return p.ordered(a, b, year)
		}
		ok = p.named()
	}
	if !ok {
		return errSyntax
	}
	return nil
}

// yearFirst reads 2026-03-28, 2026/3/28 and 2026-Mar-28.
func (p *parser) yearFirst() bool {
	p.year = atoi(p.digits())
	separator := p.take("-/.")
	if month := p.digits(); isShort(month) {
		p.month = atoi(month)
	} else if month != "" || !p.monthName() {
		return false
	}
	return separator != 0 && p.take("-/.") == separator && p.dayNumber()
}

// compact reads 20260328, which a time of day may follow directly.
func (p *parser) compact() bool {
	p.year, p.month, p.day = atoi(p.rest[:4]), atoi(p.rest[4:6]), atoi(p.rest[6:8])
	p.rest = p.rest[8:]
	return true
}

// named reads 28 Mar 2026 and March 28th, 2026, each after an optional weekday.
func (p *parser) named() bool {
	if p.name(weekdays) >= 0 {
		p.skip(punctuation)
	}
	monthFirst := p.monthName()
	p.skip(punctuation)
	if !p.dayNumber() {
		return false
	}
	p.oneOf("st", "nd", "rd", "th")
	p.skip(punctuation)
	if !monthFirst && !p.monthName() {
		return false
	}
	p.skip(punctuation)
	ahead := p.scanner
	if isShort(ahead.digits()) && ahead.take(":") != 0 {
		p.yearLast = true
		return true
	}
	return p.setYear(p.digits())
}

func (p *parser) monthName() bool {
	p.month = p.name(months) + 1
	return p.month != 0
}

func (p *parser) dayNumber() bool {
	day := p.digits()
	p.day = atoi(day)
	return isShort(day)
}

// setYear reads two digits as 1969 to 2068, as POSIX does.
func (p *parser) setYear(digits string) bool {
	p.year = atoi(digits)
	if len(digits) == 2 {
		p.year = 1969 + (p.year+31)%100
	}
	return len(digits) == 2 || len(digits) == 4
}
