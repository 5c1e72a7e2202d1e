package when

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"valet/conversation/phrase"
	"valet/internal/locale"
)

// midweek is Wednesday, 8 January 2031, 10:00.
var midweek = time.Date(2031, 1, 8, 10, 0, 0, 0, time.UTC)

// eachCase runs lines of "language typed => want".
func eachCase(t *testing.T, cases string, read func(string, locale.Language) string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		tag, rest := phrase.FirstWord(line)
		typed, want, _ := strings.Cut(rest, " => ")
		language, _ := locale.Match(tag)
		if got := read(typed, language); got != want {
			t.Errorf("%s %q: got %q, want %q", tag, typed, got, want)
		}
	}
}

func outcome(err error, format string, values ...any) string {
	if _, ambiguous := errors.AsType[*AmbiguousError](err); ambiguous {
		return "asked"
	} else if err != nil {
		return "refused"
	}
	return strings.TrimSpace(fmt.Sprintf(format, values...))
}

func TestMomentsInEachLanguage(t *testing.T) {
	eachCase(t, `
		es mañana => 01-09 00:00
		es pasado mañana => 01-10 00:00
		es manana a las 9 => asked
		es mañana a las 9 de la mañana => 01-09 09:00
		es mañana por la mañana a las nueve y media => 01-09 09:30
		es esta noche a la una => 01-09 01:00
		es hoy a las 5 menos cuarto de la tarde => 01-08 16:45
		es cuarto para las 8 p. m. => 01-08 19:45
		es a las 12 de la mañana => asked
		es mañana a las 2 de la madrugada => 01-09 02:00
		es por la mañana => refused
		es el lunes que viene => 01-13 00:00
		es el viernes pasado => 01-03 00:00
		es el lunes de la próxima semana => 01-13 00:00
		es lunes 20 => 01-20 00:00
		es lunes 15 => refused
		es el lunes 20 por la tarde a las 3 => 01-20 15:00
		es el 15 => 01-15 00:00
		es mar 4 mar, 15:00 => 03-04 15:00
		es 5 ago => 08-05 00:00
		es primero de mayo de 2031 => 05-01 00:00
		es 3/4 => asked
		es hace 3 días => 01-05 00:00
		es en 2 horas y media => 01-08 12:30
		es en 1,5 horas => 01-08 11:30
		es el fin de semana => 01-11 00:00
		es fin de mes => 01-31 00:00
		es 3 days ago => 01-05 00:00
		es tomorrow at 3pm => 01-09 15:00
		es mañana 15:00 hora de Nueva York => 01-09 20:00
		pt sexta às 15h => 01-10 15:00
		pt segunda-feira => 01-13 00:00
		pt terca feira que vem, 9h30min => 01-14 09:30
		pt depois de amanhã ao meio-dia e meia => 01-10 12:30
		pt hoje à noite às 8 => 01-08 20:00
		pt dia 15 às 10 horas => 01-15 10:00
		pt 3/4 => 04-03 00:00
		pt 5 de dez. de 2031 => 12-05 00:00
		pt daqui a meia hora => 01-08 10:30
		pt daqui a 2 dias 15h => 01-10 15:00
		pt semana passada => 12-30 00:00
		fr demain 9h30 => 01-09 09:30
		fr demain à 9 h 30 => 01-09 09:30
		fr 9h 15 janvier => 01-15 09:00
		fr dans 2 heures => 01-08 12:00
		fr dans 2 heures 30 => 01-08 12:30
		fr dans un quart d’heure => 01-08 10:15
		fr dans une demi-heure => 01-08 10:30
		fr apres-demain midi moins le quart => 01-10 11:45
		fr cet après-midi à trois heures et quart => 01-08 15:15
		fr vendredi prochain à 8h du soir => 01-10 20:00
		fr le 1er février => 02-01 00:00
		fr d’ici 2 jours => 01-10 00:00
		es en marzo => 03-01 00:00
		fr il y a 3 jours => 01-05 00:00
		fr les 7 derniers jours => 01-01 00:00
		fr Mon 9:00 => 01-13 09:00
		de übermorgen um halb 3 => asked
		de uebermorgen um halb drei nachmittags => 01-10 14:30
		de halb 1 nachmittags => 01-08 12:30
		de morgen früh um 5 vor halb 8 => 01-09 07:25
		de heute Morgen um Viertel nach 7 => 01-08 07:15
		de um 8 Uhr morgen Abend => 01-09 20:00
		de Freitagabend 12 Uhr => 01-11 00:00
		de Montag 9 Uhr 30 => 01-13 09:30
		de 5. Jan. => 01-05 00:00
		de am 15. => 01-15 00:00
		de 15.10. => 10-15 00:00
		de 15.10 Uhr => 01-08 15:10
		de 15.10 => asked
		de 3.4.2031, 14 Uhr => 04-03 14:00
		de vor 2 Wochen => 12-25 00:00
		de in anderthalb Stunden => 01-08 11:30
		de nächste Woche Dienstag => 01-14 00:00
		de tomorrow 9 am => 01-09 09:00
		en mañana => refused
		en half past 3 pm => 01-08 15:30
	`, func(typed string, language locale.Language) string {
		m, err := Read(typed, Context{Now: midweek, Language: language})
		return outcome(err, "%s", m.Time.UTC().Format("01-02 15:04"))
	})
}

func TestRemindersInEachLanguage(t *testing.T) {
	eachCase(t, `
		es mañana a las 9 llamar a Sam => 01-09 09:00 llamar a Sam
		es llamar a Sam mañana por la tarde => 01-09 14:00 llamar a Sam
		es llamar a Sam por la mañana => refused
		es a las 11 preguntar por la mañana => 01-08 11:00 preguntar por la mañana
		es mañana a las 9 y una cosa más => 01-09 09:00 y una cosa más
		es ir al mar a las 11 => 01-08 11:00 ir al mar
		es me to call Sam in an hour => 01-08 11:00 call Sam
		pt me de ligar pro João sexta às 15h => 01-10 15:00 ligar pro João
		pt amanhã ter uma ideia => asked
		pt amanhã à uma ligar => 01-09 13:00 ligar
		pt ligar amanhã À uma => 01-09 13:00 ligar
		pt amanhã as uma ligar => 01-09 13:00 ligar
		pt amanhã a uma reunião => asked
		pt amanhã ir à uma reunião => asked
		fr appeler Sam à 11h => 01-08 11:00 appeler Sam
		fr 11h mon rendez-vous => 01-08 11:00 mon rendez-vous
		fr demain à une réunion => asked
		fr sam. 9h marché => 01-11 09:00 marché
		de übermorgen um halb 3 Zahnarzt => 01-10 14:30 Zahnarzt
		de morgen um 3 am Bahnhof sein => 01-09 15:00 am Bahnhof sein
		de 15:00 am Bahnhof sein => 01-08 15:00 am Bahnhof sein
		de morgen Fr. Weber anrufen => asked
		de morgen um viertel 3 Zahnarzt => asked
		de morgen 14-15 Uhr Zahnarzt => asked
		de Montag in einer Woche Zahnarzt => refused
		fr lundi en huit dentiste => refused
		es mañana a las nueve treinta correr => 01-09 09:30 correr
		en tomorrow look at one => asked
		en 9:00 tomorrow evening report => 01-09 09:00 evening report
		de 15.10 Zahnarzt => asked
	`, func(typed string, language locale.Language) string {
		at, rest, err := Cut(typed, midweek, language)
		return outcome(err, "%s %s", at.Format("01-02 15:04"), rest)
	})
}

func TestWhatRepeatsInEachLanguage(t *testing.T) {
	eachCase(t, `
		es me todos los lunes a las 8:00 que saque la basura => every Monday at 08:00 saque la basura
		es todos los informes mañana => once
		es el lunes 8:00 basura => once
		pt às sextas 18h de sair => every Friday at 18:00 sair
		de montags 8 Uhr Müll => every Monday at 08:00 Müll
		pt de 8 em 8 horas remédio => every 8 hours remédio
		pt me de hora em hora água => every hour água
		pt de segunda a sexta às 7h academia => every weekday at 07:00 academia
		en on Mondays at 9am bins => every Monday at 09:00 bins
		de alle Kunden anrufen morgen => once
		fr me every day at 8:00 to stretch => every day at 08:00 stretch
	`, func(typed string, language locale.Language) string {
		if !Repeats(typed, language) {
			return "once"
		}
		rule, request, err := ParseReminder(typed, language)
		return outcome(err, "%s %s", rule.Words(), request)
	})
}

func TestRulesInEachLanguage(t *testing.T) {
	eachCase(t, `
		es todos los días a las 8:00 x => every day at 08:00
		es de lunes a viernes a las 8 y media de la mañana x => every weekday at 08:30
		es entre semana 8:00 x => every weekday at 08:00
		es los lunes y los jueves a las 17 x => every Monday and Thursday at 17:00
		es todas las mañanas a las 7 x => every day at 07:00
		es el 1 de cada mes a las 9:00 x => every month on the 1st at 09:00
		es cada media hora x => every 30 minutes
		es cada día a las 9 x => refused
		es cada día a las 14 y 18 x => refused
		es cada 2 horas de lunes a viernes x => refused
		es cada 2 días 8:00 x => refused
		es weekday 8:00 x => every weekday at 08:00
		pt todo dia 8h x => every day at 08:00
		pt todo dia 5 às 8h x => every month on the 5th at 08:00
		pt todo dia 8 da manhã x => every day at 08:00
		pt toda seg e qua às 9h e 17h x => every Monday and Wednesday at 09:00 and 17:00
		pt dias úteis 7h30 x => every weekday at 07:30
		pt no último dia do mês às 18h x => every month on the last day at 18:00
		pt último dia útil às 18h x => refused
		pt a cada 2 horas x => every 2 hours
		fr tous les jours sauf le week-end à 8h x => every weekday at 08:00
		fr du lundi au vendredi à 8 h 30 x => every weekday at 08:30
		fr tous les 5 du mois à 9h x => every month on the 5th at 09:00
		fr toutes les demi-heures x => every 30 minutes
		fr lundi sur deux à 9h x => refused
		de jeden Werktag 8 Uhr x => every weekday at 08:00
		de Mo-Fr um 8.30 Uhr x => every weekday at 08:30
		de jeden Morgen um halb 8 x => every day at 07:30
		de montags um 8 Uhr abends x => every Monday at 20:00
		de jeden Monat am 1. um 9 Uhr x => every month on the 1st at 09:00
		de alle 2 Stunden x => every 2 hours
		de alle 1,5 Stunden x => refused
		de jeden 2. Tag 8 Uhr x => refused
		de jeden zweiten Montag 8 Uhr x => refused
	`, func(typed string, language locale.Language) string {
		rule, request, err := Parse(typed, language)
		return outcome(err, "%s %s", rule.Words(), strings.TrimSuffix(request, "x"))
	})
}

func TestHoursInEachLanguage(t *testing.T) {
	eachCase(t, `
		es entre 9 y 17 => 09:00–17:00
		es de lunes a viernes de las 9 y media a las 5 => 09:30–17:00 on weekdays
		pt das 9h às 18h nos dias úteis => 09:00–18:00 on weekdays
		fr entre 9h et 17h30 le samedi => 09:00–17:30 on Saturday
		de werktags von 9 bis 17 Uhr => 09:00–17:00 on weekdays
	`, func(typed string, language locale.Language) string {
		hours, rest, err := CutHours(typed, language)
		return outcome(err, "%s %s", hours.Words(), rest)
	})
}

func TestPlacesInEachLanguage(t *testing.T) {
	eachCase(t, `
		es Estoy en Nueva York. => America/New_York
		es ciudad de mexico => America/Mexico_City
		es Bogotá => America/Bogota
		es EE. UU. => refused
		pt moro em Belo Horizonte => America/Sao_Paulo
		pt horário de Brasília => America/Sao_Paulo
		fr j’habite à Genève => Europe/Zurich
		de Muenchen, Deutschland => Europe/Berlin
		de in der Schweiz => Europe/Zurich
	`, func(typed string, language locale.Language) string {
		zone, err := ZoneIn(typed, language)
		return outcome(err, "%s", zone)
	})
	for _, language := range locale.All() {
		for english := range phrase.VocabularyOf(language).Places {
			if _, err := Zone(english); err != nil && !strings.Contains(err.Error(), "could mean") {
				t.Errorf("%s: %q is no place", language, english)
			}
		}
	}
}

func TestWhatIsPrintedInALanguageIsReadBackInIt(t *testing.T) {
	at := []int{30, 8 * 60, 17*60 + 30}
	rules := []Rule{{Minutes: 45}, {Minutes: 60}, {Minutes: 180}, {At: at}, {At: at[1:2], Days: weekdays()}}
	limits := []Hours{{From: 540, Until: 1020}, {Days: weekdays()}, {From: 1320, Until: 360, Days: weekdays()[1:4]}}
	for date := 1; date <= lastDate; date++ {
		rules = append(rules, Rule{At: at[1:], Date: date})
	}
	for day := range time.Weekday(7) {
		rules = append(rules, Rule{At: at, Days: []time.Weekday{day}})
		limits = append(limits, Hours{From: 540, Until: 1020, Days: []time.Weekday{day}})
	}
	rules = append(rules, Rule{At: at, Days: []time.Weekday{time.Monday, time.Tuesday, time.Sunday}})
	for _, language := range locale.All() {
		for _, want := range rules {
			printed := want.Words().In(language)
			if got, rest, err := Parse(printed+" x", language); !reflect.DeepEqual(got, want) || rest != "x" {
				t.Errorf("%s %q gave %v, %q, %v", language, printed, got, rest, err)
			}
		}
		for _, want := range limits {
			printed := want.Words().In(language)
			if got, rest, err := CutHours(printed+" x", language); !reflect.DeepEqual(got, want) || rest != "x" {
				t.Errorf("%s %q gave %v, %q, %v", language, printed, got, rest, err)
			}
		}
		for want := midweek.Add(time.Hour); want.Year() == midweek.Year(); want = want.AddDate(0, 0, 5) {
			for _, text := range []phrase.Text{
				phrase.WithClock(phrase.Date(want), "11:00"), phrase.WithClock(phrase.Day(want), "11:00"),
				phrase.And([]time.Time{want}),
			} {
				printed := text.In(language)
				m, err := Read(printed, Context{Now: midweek, Lean: Ahead, Language: language})
				if !m.Time.Equal(want) {
					t.Errorf("%s %q gave %v, %v", language, printed, m.Time, err)
				}
				if got, rest, err := Cut(printed+" x", midweek, language); !got.Equal(want) || rest != "x" {
					t.Errorf("%s %q gave %v, %q, %v", language, printed, got, rest, err)
				}
			}
		}
	}
}

func TestTheExamplesOfEachLanguageCanBeTyped(t *testing.T) {
	for _, language := range locale.All() {
		example := func(sentence phrase.Text, command string) string {
			_, typed, _ := strings.Cut(sentence.In(language), command)
			return typed
		}
		for _, sentence := range []phrase.Text{
			phrase.WhenMissing, phrase.TimeMissing, phrase.WeekdayMissing, phrase.DateMissing, phrase.TooSeldom,
		} {
			if _, rest, err := Parse(example(sentence, "/every "), language); rest != "…" {
				t.Errorf("%q left %q, %v", sentence.In(language), rest, err)
			}
		}
		if at, rest, err := Cut(example(phrase.RemindOfWhat, "/remind "), midweek, language); at.Day() != 9 {
			t.Errorf("%q gave %v, %q, %v", phrase.RemindOfWhat.In(language), at, rest, err)
		}
		rule, rest, _ := CutInterval(example(phrase.WatchHow, "/watch "), language)
		if hours, rest, _ := CutHours(rest, language); rule.Minutes != 60 || len(hours.Days) != 5 || rest[0] != '/' {
			t.Errorf("%q gave %v, %v, %q", phrase.WatchHow.In(language), rule, hours, rest)
		}
	}
}

func TestTwelveInTheMorningIsNotOfferedAsItsOwnAnswer(t *testing.T) {
	for language, typed := range map[locale.Language]string{
		locale.Spanish: "día a las 12 de la mañana comer", locale.Portuguese: "dia às 12 da manhã comer",
		locale.French: "jour à 12h du matin manger", locale.German: "Tag um 12 Uhr morgens essen",
	} {
		if _, _, err := Parse(typed, language); err == nil || err.Error() != phrase.TimeMissing.Err().Error() {
			t.Errorf("%v: %v", language, err)
		}
	}
}
