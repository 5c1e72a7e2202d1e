package when

import (
	"strconv"
	"strings"
	"time"

	"valet/conversation/phrase"
)

// maxCount keeps any number of hours within a time.Duration.
const maxCount = 100_000

// distance is a length of time. Days and months are the calendar's, whatever the clocks do.
type distance struct {
	months, days int
	elapsed      time.Duration
	untilNow     bool // As in "the last 7 days".
}

// readDistance reads "now", "in 2 hours", "3 days ago" or "the last 7 days".
func (p *momentParser) readDistance() bool {
	var d distance
	sign := 1
	if !p.take(p.words.Now) {
		ahead, behind := p.take(p.words.In), p.take(p.words.AgoBefore)
		p.take(p.words.The)
		d.untilNow = p.take(p.words.Last)
		if !readAmounts(p.reader, &d) {
			return false
		}
		if d.untilNow || behind || !ahead && p.take(p.words.Ago) {
			sign = -1
		} else if !p.take(p.words.FromNow) && !ahead {
			return false
		}
	}
	today := midnight(p.Now)
	day := addMonths(today, sign*d.months).AddDate(0, 0, sign*d.days)
	if d.elapsed == 0 && (d.days != 0 || d.months != 0) {
		if p.span = oneDay(day); d.untilNow {
			p.span.last = today
		}
		return true
	}
	if p.time != nil {
		return false
	}
	sameTime := p.Now.AddDate(0, 0, int(day.Sub(today)/(24*time.Hour)))
	p.elapsed = new(sameTime.Sub(p.Now) + time.Duration(sign)*d.elapsed)
	return true
}

// addMonths stops at the end of a short month.
func addMonths(day time.Time, months int) time.Time {
	last := dayOf(day.Year(), int(day.Month())+months+1, 0)
	return dayOf(last.Year(), int(last.Month()), min(day.Day(), last.Day()))
}

// readAmounts reads "2 hours", "an hour and a half" or "1 day 6h".
func readAmounts(r *reader, d *distance) (found bool) {
	for r.try(func() bool {
		if found && !r.take(r.words.And) && (r.sees(r.words.One) || d.elapsed == 0 && len(r.words.Plus) > 0) {
			return false // "In 10 minutes a second look", or the time of day in "dans 2 jours 9h".
		}
		return readAmount(r, d)
	}) {
		found = true
	}
	return found
}

func readAmount(r *reader, d *distance) bool {
	if hours, minutes, _ := strings.Cut(r.peek(), "h"); isNumber(hours, 1, 3) && isNumber(minutes, 1, 2) {
		elapsed, _ := time.ParseDuration(r.peek() + "m") // Both parts are numbers.
		d.elapsed += elapsed
		r.at++
		r.take(r.words.Minutes)
		return true
	}
	if minutes, found := r.takeNumbered(r.words.Lengths); found {
		d.elapsed += time.Duration(minutes) * time.Minute
		return true
	} else if r.take(r.words.QuarterHour) {
		d.elapsed += 15 * time.Minute
		return true
	}
	count, found := readCount(r)
	if !found {
		return false
	}
	d.untilNow = r.take(r.words.Last) || d.untilNow // "Les 7 derniers jours".
	half := r.take(r.words.AndAHalf)
	for _, unit := range []struct {
		names phrase.Words
		distance
	}{
		{r.words.Seconds, distance{elapsed: time.Second}}, {r.words.Minutes, distance{elapsed: time.Minute}},
		{r.words.Hours, distance{elapsed: time.Hour}}, {r.words.Day, distance{days: 1}},
		{r.words.Week, distance{days: 7}}, {r.words.Month, distance{months: 1}}, {r.words.Year, distance{months: 12}},
	} {
		if !r.take(unit.names) {
			continue
		}
		if half || r.take(r.words.AndAHalf) {
			count += 0.5
		}
		whole := int(count)
		if unit.elapsed == 0 && (count != float64(whole) || whole*unit.months > 1200) {
			return false
		}
		d.months, d.days = d.months+whole*unit.months, d.days+whole*unit.days
		d.elapsed += time.Duration(count * float64(unit.elapsed))
		if unit.elapsed == time.Hour {
			d.elapsed += max(0, readMinutesAfter(r, r.follows(r.words.HourMark, 0))) // "Dans 2 heures 30".
		}
		return true
	}
	return false
}

// readCount reads "2", "two", "1.5", "an" or "half an".
func readCount(r *reader) (float64, bool) {
	if r.take(r.words.Half) {
		return 0.5, true
	} else if r.take(r.words.OneAndAHalf) {
		return 1.5, true
	} else if n, found := r.number(); found {
		return float64(n), n <= maxCount
	} else if r.take(r.words.One) {
		return 1, true
	}
	word := r.peek()
	n, err := strconv.ParseFloat(word, 64)
	r.at++
	return n, err == nil && isDigit(word[0]) && n <= maxCount
}
