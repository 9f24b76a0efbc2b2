package instant

import "strings"

// clock reads what joins a time of day to its date, and then the time.
func (p *parser) clock() bool {
	if p.take("Tt_:") == 0 {
		p.take(",")
		p.skipSpaces()
		p.oneOf("at")
		p.skipSpaces()
	}
	hour, minute, second := p.digits(), "", ""
	switch {
	case len(hour) == 4 || len(hour) == 6:
		hour, minute, second = hour[:2], hour[2:4], hour[4:]
	case !isShort(hour):
		return false
	case p.take(":") != 0:
		if minute = p.digits(); len(minute) != 2 {
			return false
		}
		if p.take(":") != 0 {
			if second = p.digits(); len(second) != 2 {
				return false
			}
		}
	}
	p.hour, p.minute, p.second = atoi(hour), atoi(minute), atoi(second)
	if second != "" && p.take(".,") != 0 {
		fraction := p.digits()
		if fraction == "" {
			return false
		}
		p.nano = int(number{fraction: fraction}.span(0, 9))
	}
	p.skipSpaces()
	if half := p.oneOf("am", "pm"); half >= 0 {
		valid := p.hour >= 1 && p.hour <= 12
		p.hour = p.hour%12 + 12*half
		return valid
	}
	return minute != ""
}

// zone reads Z, +01:00, GMT+1 or an abbreviation, if there is one.
func (p *parser) zone() bool {
	p.skipSpaces()
	p.hasOffset = p.oneOf("z", "utc", "gmt", "ut") >= 0
	if !p.hasOffset {
		if p.abbreviation = p.word(); p.abbreviation != "" {
			return true
		}
	}
	if sign := p.take("+-"); sign != 0 && !p.offsetAfter(sign) {
		return false
	}
	if p.hasOffset {
		p.zoneComment()
	}
	return true
}

func (p *parser) offsetAfter(sign byte) bool {
	hours, minutes := p.digits(), "00"
	if len(hours) == 4 {
		hours, minutes = hours[:2], hours[2:]
	} else if p.take(":") != 0 {
		minutes = p.digits()
	}
	p.hasOffset, p.offset = true, atoi(hours)*3600+atoi(minutes)*60
	if sign == '-' {
		p.offset = -p.offset
	}
	return isShort(hours) && len(minutes) == 2 && atoi(hours) < 24 && atoi(minutes) < 60
}

// zoneComment skips a name that only repeats the offset: Go writes CET, Java
// [Europe/Paris] and JavaScript (Central European Standard Time).
func (p *parser) zoneComment() {
	p.skipSpaces()
	ahead := p.scanner
	if ahead.take("[(") != 0 {
		if end := strings.IndexAny(ahead.rest, "])"); end >= 0 {
			p.rest = ahead.rest[end+1:]
		}
	} else if len(ahead.word()) >= 3 {
		p.scanner = ahead
	}
}
