package when

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The machine may have no zone files.
	"unicode"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

// Zone finds the time zone that a person means by an IANA name, a city, a country or an offset from UTC.
// It takes the result's own String too. The error is a phrase.Refusal.
func Zone(typed string) (*time.Location, error) {
	name := fold(typed)
	if len(name) > 64 {
		return nil, phrase.NoSuchZone.Err()
	}
	for lead := range strings.SplitSeq("im,i am,we are,were,i,we,its,live,based,in,near,on,at", ",") {
		name = strings.TrimPrefix(name, lead+" ")
	}
	if zone, isOffset, err := fixedZone(name); isOffset {
		return zone, err
	}
	// In "Portland, Maine" the second part matters, so a city is not taken alone if the two disagree.
	if city, region, found := strings.Cut(name, ","); found {
		zone, err := place(strings.TrimSpace(city))
		regions := lookUp(strings.TrimSpace(region))
		if err == nil && slices.Contains(regions, zone.String()) {
			return zone, nil
		}
		return nil, phrase.OnePlaceOnly.Err()
	}
	if exact := strings.TrimSpace(typed); strings.Contains(exact, "/") {
		if zone, err := time.LoadLocation(exact); err == nil {
			return zone, nil
		}
	}
	return place(name)
}

// ZoneIn is Zone for a place as a language spells it: "estoy en Londres".
func ZoneIn(typed string, language locale.Language) (*time.Location, error) {
	v := phrase.VocabularyOf(language)
	if len(typed) > maxMoment || len(v.Places) == 0 {
		return Zone(typed)
	} else if zone, err := Zone(typed); err == nil {
		return zone, nil
	}
	r := newReader(typed, &v.Calendar)
	r.skip(v.Calendar.BeforePlace)
	parts := strings.Split(r.unread(), ",")
	for i, part := range parts {
		for english, names := range v.Places {
			if names.Has(part) {
				parts[i] = english
			}
		}
	}
	return Zone(strings.Join(parts, ","))
}

func place(name string) (*time.Location, error) {
	for _, suffix := range []string{" zone", " timezone", " time", " standard", " daylight"} {
		name = strings.TrimSuffix(name, suffix)
	}
	name = strings.TrimPrefix(name, "the ")
	candidates := lookUp(name)
	if len(candidates) > 1 {
		return nil, phrase.SeveralZones(phrase.OrEach(candidates)).Err()
	}
	if spelt := ianaSpelling(name); len(candidates) == 0 && strings.Contains(name, "/") {
		candidates = []string{spelt}
	} else if len(candidates) == 0 && name != "" {
		const areas = "Europe America Asia Africa Australia Pacific Atlantic Indian America/Argentina America/Indiana"
		for area := range strings.FieldsSeq(areas) {
			candidates = append(candidates, area+"/"+spelt)
		}
	}
	for _, candidate := range candidates {
		if zone, err := time.LoadLocation(candidate); err == nil {
			return zone, nil
		}
	}
	return nil, phrase.NoSuchZone.Err()
}

// fold leaves lower-case words without accents, quotes or invisible marks.
func fold(typed string) string {
	folded := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) || strings.ContainsRune(`"“”‘!`, r) {
			return -1
		}
		return r
	}, strings.NewReplacer("_", " ", "−", "-", "–", "-").Replace(phrase.Fold(typed)))
	folded = strings.TrimRight(strings.Join(strings.Fields(folded), " "), ".")
	if !strings.ContainsAny(folded, "0123456789") {
		folded = strings.ReplaceAll(folded, ".", "")
	}
	return folded
}

// ianaSpelling turns "america/port of spain" into "America/Port_of_Spain".
func ianaSpelling(name string) string {
	spelt := []byte(strings.ReplaceAll(strings.ReplaceAll(name, " / ", "/"), " ", "_"))
	for i, c := range spelt {
		if 'a' <= c && c <= 'z' && (i == 0 || strings.ContainsRune("/_-", rune(spelt[i-1]))) {
			spelt[i] -= 'a' - 'A'
		}
	}
	return strings.NewReplacer("_Of_", "_of_", "_Es_", "_es_", "-Au-", "-au-",
		"Us/", "US/", "/Utc", "/UTC", "/Gmt", "/GMT").Replace(string(spelt))
}

// fixedZone reads "utc+2", "gmt -3:30" or "+0530".
func fixedZone(name string) (zone *time.Location, isOffset bool, err error) {
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(name, " ", ""), "utc"), "gmt")
	if rest == "" || rest[0] != '+' && rest[0] != '-' {
		return nil, false, nil
	}
	hours, minutes, found := strings.Cut(strings.Replace(rest[1:], ".", ":", 1), ":")
	switch {
	case !found && len(hours) > 2:
		hours, minutes = hours[:len(hours)-2], hours[len(hours)-2:]
	case !found:
		minutes = "00"
	case minutes == "5" && strings.Contains(rest, "."):
		minutes = "30"
	}
	hour, err := strconv.ParseUint(hours, 10, 8)
	quarters := slices.Index([]string{"00", "15", "30", "45"}, minutes)
	seconds := int(hour)*3600 + quarters*900
	if rest[0] == '-' {
		seconds = -seconds
	}
	if err != nil || quarters < 0 || seconds < -12*3600 || seconds > 14*3600 {
		return nil, true, phrase.NoSuchOffset.Err()
	}
	return time.FixedZone(fmt.Sprintf("UTC%c%02d:%s", rest[0], hour, minutes), seconds), true, nil
}

// lookUp returns the zones that a name in places may stand for.
func lookUp(name string) (zones []string) {
	for line := range strings.Lines(places) {
		zone, names, _ := strings.Cut(strings.TrimSpace(line), " ")
		for known := range strings.SplitSeq(names, ", ") {
			if known == name && name != "" {
				zones = append(zones, zone)
			}
		}
	}
	return zones
}

var zoneName = regexp.MustCompile(`(?i)^\s*\(?(?:([a-z]{1,3}t|pacific|mountain|central|eastern|(?:\pL+ ){1,2}time)|` +
	`(?:hora|hor[aá]rio|heure) d[eou] (\pL{3,}))(?:[\s,.:)]|$)`)

// seesZones returns the zones that the next words could name, as "PT", "London time" and "hora de Lima" do.
func (r *reader) seesZones() (zones []*time.Location) {
	next := r.unread()
	name := zoneName.FindStringSubmatch(next[:min(len(next), maxMoment)])
	if name == nil || r.sees(r.words.Ordinary) && name[1] != strings.ToUpper(name[1]) {
		return nil
	}
	for _, candidate := range append(lookUp(fold(name[1]+name[2])), name[1]+name[2]) {
		if zone, err := Zone(candidate); err == nil {
			zones = append(zones, zone)
		}
	}
	return zones
}
