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
)

var (
	saysTemplate = lazyPattern(`(?i)\b(` + datePart + `)(?:('?T'?|,? )(` + clockPart + `)|[T_]|\b)|` +
		`\b(hh?:mm(?::ss)?(?: ?am/pm)?)\b`)
	// An example shows its layout only if its day could not be a month.
	dayFirst   = lazyPattern(`\b(?:1[3-9]|[23]\d)([-/.])[01]\d[-/.]\d{4}\b`)
	monthFirst = lazyPattern(`\b[01]\d([-/.])(?:1[3-9]|[23]\d)[-/.]\d{4}\b`)
	// exampleClock follows an example's date, once that is a template.
	exampleClock = lazyPattern(`(YYYY,? )\d\d?:\d\d(:\d\d)?( [AP]M\b)?`)
	fraction     = lazyPattern(`\.[SF]+`)

	fromStrftime = strings.NewReplacer(
		"%Y", "YYYY", "%y", "YY", "%m", "MM", "%b", "MMM", "%B", "MMMM", "%d", "DD", "%H", "HH", "%M", "mm", "%S", "ss",
		"%I", "hh", "%p", "AM/PM", "%f", "ffffff",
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
	zulu        bool   // A "Z" follows it.
}

// templatesIn finds the likes of "DD-MMM-YY", "%d/%m/%Y %H:%M" and "31/12/2030".
func templatesIn(about string) (found []template) {
	about = dayFirst().ReplaceAllString(fromStrftime.Replace(about), "DD${1}MM${1}YYYY")
	about = monthFirst().ReplaceAllString(about, "MM${1}DD${1}YYYY")
	about = exampleClock().ReplaceAllStringFunc(about, clockTemplate)
	for _, parts := range saysTemplate().FindAllStringSubmatch(about, maxNamed) {
		t := template{date: dateLayouts.Replace(strings.ToUpper(parts[1]))}
		t.clock = clockLayout(cmp.Or(parts[3], parts[4]))
		t.layout = t.date + strings.ToUpper(strings.Trim(parts[2], "'")) + t.clock
		t.zulu = strings.Contains(about, parts[0]+"Z") || strings.Contains(about, parts[0]+"'Z'")
		found = append(found, t)
	}
	return found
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
