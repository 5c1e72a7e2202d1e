package form

import (
	"cmp"
	"strings"
)

// The parts of a template such as "DD/MM/YYYY hh:mm AM/PM". "JJ", "TT", "AAAA" and "JJJJ" are those of other languages.
const (
	yearPart  = `(?:yyyy|yy|aaaa|jjjj)`
	monthPart = `(?:month|mon|m{1,4})`
	dayPart   = `(?:dd?|jj|tt)`
	partsGap  = `(?:[-/.]|,? )?`
	datePart  = yearPart + partsGap + monthPart + `(?:` + partsGap + dayPart + `)?|` +
		`(?:` + dayPart + partsGap + monthPart + `|` + monthPart + partsGap + dayPart + `)` + partsGap + yearPart +
		`|` + monthPart + `[-/.]` + yearPart
	clockPart = `hh?:?m[mi](?::?ss)?(?:\.[sf]+)?(?: ?am/pm| a(?:$|\B|\b[^\w ]))?`
	// clockGap stands between a date and its time.
	clockGap   = `'?T'?|,? (?:'?(?:at|on|um|à|às|a las|[-@|])'? )?|[-_]?`
	offsetPart = ` ?(?:(?:\+/?-|[-+±])(?:[01]\d:?[034][05]\b|hh:?mm)|(?-i:XXX|xxx|zzz|TZD)\b)`
)

var (
	saysTemplate = lazyPattern(`(?i)\b(` + datePart + `)` +
		`(?:(` + clockGap + `)(` + clockPart + `)(` + offsetPart + `)?|[T_]|\b)|` +
		`\b(hh?:mm(?::ss)?(?: ?am/pm)?)\b(?:(` + clockGap + `)(` + datePart + `)\b)?`)
	// An example shows its layout only if its day could not be a month.
	dayFirst   = lazyPattern(`\b(?:1[3-9]|[23]\d)([-/.])[01]\d[-/.]\d{4}\b`)
	monthFirst = lazyPattern(`\b[01]\d([-/.])(?:1[3-9]|[23]\d)[-/.]\d{4}\b`)
	yearFirst  = lazyPattern(`\b\d{4}-\d\d-\d\d( \d\d:\d\d)`)
	// exampleClock follows an example's date, once that is a template.
	exampleClock = lazyPattern(`((?:YYYY|-DD),? (?:at )?)\d\d?:\d\d(:\d\d)?( [AP]M\b)?`)
	fraction     = lazyPattern(`\.[SF]+`)

	fromStrftime = strings.NewReplacer(
		"%Y", "YYYY", "%y", "YY", "%m", "MM", "%b", "MMM", "%B", "MMMM", "%d", "DD", "%H", "HH", "%M", "mm", "%S", "ss",
		"%I", "hh", "%p", "AM/PM", "%f", "ffffff", "%z", "+hhmm", "%:z", "+hh:mm",
	)
	dateLayouts = strings.NewReplacer(
		"YYYY", "2006", "AAAA", "2006", "JJJJ", "2006", "YY", "06", "DD", "02", "JJ", "02", "TT", "02", "D", "2",
		"MONTH", "January", "MMMM", "January", "MON", "Jan", "MMM", "Jan", "MM", "01", "M", "1",
	)
	clockLayouts = strings.NewReplacer("MM", "04", "MI", "04", "SS", "05", "HH", "15", "H", "15")
)

// template is a layout that a description spells out. Either part may be empty.
type template struct {
	date, clock string
	layout      string // Of both.
	offset      string // The layout of an offset that follows it.
	utc         bool   // That offset is always zero.
}

// templatesIn finds the likes of "DD-MMM-YY", "%d/%m/%Y %H:%M" and "31/12/2030".
func templatesIn(about string) (found []template) {
	about = dayFirst().ReplaceAllString(fromStrftime.Replace(about), "DD${1}MM${1}YYYY")
	about = monthFirst().ReplaceAllString(about, "MM${1}DD${1}YYYY")
	about = yearFirst().ReplaceAllString(about, "YYYY-MM-DD$1")
	about = exampleClock().ReplaceAllStringFunc(about, clockTemplate)
	for _, parts := range saysTemplate().FindAllStringSubmatch(about, maxNamed) {
		t := template{date: dateLayouts.Replace(strings.ToUpper(cmp.Or(parts[1], parts[7])))}
		t.clock = clockLayout(cmp.Or(parts[3], parts[5]))
		gap := strings.ReplaceAll(cmp.Or(parts[2], parts[6]), "'", "")
		if gap == "t" {
			gap = "T"
		}
		if t.layout = t.date + gap + t.clock; parts[1] == "" {
			t.layout = t.clock + gap + t.date
		}
		switch offset := parts[4]; {
		case strings.Contains(about, parts[0]+"Z") || strings.Contains(about, parts[0]+"'Z'"):
			t.offset, t.utc = "Z07:00", true
		case strings.Contains(offset, "-") && !strings.Contains(offset, "+") && !strings.Contains(t.clock, "05"):
			// "HH:mm-HH:mm" is a range.
		case offset != "":
			t.offset, t.utc = offsetLayout(offset), strings.Trim(offset, " +0:") == ""
		}
		found = append(found, t)
	}
	return found
}

func offsetLayout(written string) string {
	layout := "-07:00"
	if !strings.Contains(written, ":") && strings.ContainsAny(written, "+-±") {
		layout = "-0700"
	}
	if written[0] == ' ' {
		return " " + layout
	}
	return layout
}

func clockTemplate(example string) string {
	parts := exampleClock().FindStringSubmatch(example)
	written := parts[1] + "hh:mm"
	if parts[2] != "" {
		written += ":ss"
	}
	if parts[3] != "" {
		written += " AM/PM"
	}
	return written
}

func clockLayout(written string) string {
	digits, _, twelve := strings.Cut(strings.ToUpper(written), "A")
	digits = fraction().ReplaceAllStringFunc(digits, func(f string) string { return "." + strings.Repeat("0", len(f)-1) })
	if !twelve {
		return clockLayouts.Replace(digits)
	}
	return clockLayouts.Replace(strings.NewReplacer("HH", "03", "H", "3").Replace(digits)) + "PM"
}
