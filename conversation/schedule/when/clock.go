package when

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"valet/conversation/phrase"
)

func (p *parser) partOfDay() bool {
	switch {
	case p.take("morning", "mornings"):
		p.half = "am"
	case p.take("afternoon", "afternoons", "evening", "evenings"):
		p.half = "pm"
	case p.take("night", "nights"):
		p.half = "night"
	default:
		return false
	}
	return true
}

// clock reads a time of day. With minutes and no am or pm, it is on the 24-hour clock.
func (p *parser) clock() bool {
	p.skip(",")
	announced := p.take("at", "@")
	for name, at := range map[string]int{"noon": 12 * 60, "midday": 12 * 60, "midnight": 0} {
		if p.take(name) {
			p.rule.At = append(p.rule.At, at)
			return true
		}
	}
	typed := p.peek()
	hours, minutes, exact := strings.Cut(strings.NewReplacer(".", ":", "h", ":").Replace(typed), ":")
	hour, hourErr := strconv.Atoi(hours)
	minute, minuteErr := strconv.Atoi(cmp.Or(minutes, "00"))
	if hourErr != nil {
		return false
	}
	p.at++
	exact = p.take("h") || exact
	p.take("oclock")
	stated := p.try(func() bool {
		return p.take("in", "at") && (p.take("the") || p.peek() == "night") && p.partOfDay()
	})
	half := p.half
	if p.take("am", "pm") {
		half, stated = p.words[p.at-1], true
	}
	twelve := 1 <= hour && hour <= 12
	badMinute := minuteErr != nil || minute > 59 || minutes != "" && len(minutes) != 2
	switch {
	case len(p.rule.At) > 0 && !exact && !stated && !announced:
		return false // The request begins with a number.
	case badMinute || hour > 23 || half == "am" && hour > 12:
		p.fail(phrase.NoSuchTime(fmt.Sprintf("%.12s", typed)))
	case twelve && (half == "pm" || half == "night" && 6 <= hour && hour < 12):
		hour = hour%12 + 12
	case twelve && half != "":
		hour %= 12
	case twelve && !exact && typed[0] != '0':
		p.fail(phrase.MorningOrLater(hour))
	}
	p.rule.At = append(p.rule.At, hour*60+minute)
	return true
}
