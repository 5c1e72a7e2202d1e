package when

import (
	"errors"
	"strings"
	"testing"
	"time"

	"valet/internal/locale"
)

// cutAt describes what Cut makes of a text, and checks that each reading that it offers ends the asking.
func cutAt(t *testing.T, now time.Time) func(string, locale.Language) string {
	return func(typed string, language locale.Language) string {
		at, rest, err := Cut(typed, now, language)
		e, asked := errors.AsType[*AmbiguousError](err)
		if !asked {
			return outcome(err, "%s %s", at.Format("01-02 15:04"), rest)
		}
		for _, reading := range e.Readings {
			picked := reading + " : " + rest
			rule, _, _ := FindRule(picked, language)
			if _, kept, err := Cut(picked, now, language); !Repeats(picked, language) && (err != nil || kept != rest || rule.At != nil) {
				t.Errorf("%q gave %q, %v, %v", picked, kept, rule, err)
			}
		}
		return strings.ReplaceAll(strings.Join(e.Readings, ", "), " 2031", "") + "?"
	}
}

func TestADayOrTimeAmongAReminderIsReadOrAskedAbout(t *testing.T) {
	eachCase(t, `
		en Friday call Sam at 5pm about rent => 01-10 17:00 call Sam about rent
		en call Sam tomorrow at 5pm about rent => 01-09 17:00 call Sam about rent
		en me to call Sam in 20 minutes about rent => 01-08 10:20 call Sam about rent
		en call mum tomorrow 6pm 🙏 => 01-09 18:00 call mum 🙏
		en tonight take pills at 10pm with water => 01-08 22:00 take pills with water
		pt amanhã ligar pro João às 15h sobre o aluguel => 01-09 15:00 ligar pro João sobre o aluguel
		de Paul morgen um 17 Uhr anrufen => 01-09 17:00 Paul anrufen
		en tomorrow ask about the 3pm train at 9am => 01-09 09:00 ask about the 3pm train
		en print the Monday slides tomorrow at 9 => 01-09 09:00 print the Monday slides
		en at 5pm plan next week with Sam => 01-08 17:00 plan next week with Sam
		en at 5pm call Sam today about rent => 01-08 17:00 call Sam today about rent
		fr à 17h appeler Sam pour mon loyer => 01-08 17:00 appeler Sam pour mon loyer
		en at 5pm call Sam on Monday about rent => 8 Jan 17:00, 13 Jan 17:00?
		en call Sam on Monday about rent at 5pm => 8 Jan 17:00, 13 Jan 17:00?
		en at 5pm book a table for tomorrow => 8 Jan 17:00, 9 Jan 17:00?
		en tomorrow call Sam at 3pm about dinner at 8pm => 9 Jan 20:00, 9 Jan 15:00?
		en tomorrow look at 3 flats => 9 Jan 15:00, 9 Jan 09:00, 9 Jan 14:00, 9 Jan 18:00?
		en tomorrow say we leave in 2 hours => 8 Jan 12:00, 9 Jan 09:00, 9 Jan 14:00, 9 Jan 18:00?
		en buy a gift the day before 20 Jan at 9am => 20 Jan 09:00?
		en at 8am take pills every day => 9 Jan 08:00, every day at 08:00?
		es a las 17 llamar a Ana el lunes por el alquiler => 8 ene 17:00, 13 ene 17:00?
		fr acheter du pain pour demain 17h => 9 janv. 17:00?
		de um 17 Uhr Paul am Montag anrufen => 8. Jan. 17:00, 13. Jan. 17:00?
		en Friday after next at 9am x => refused
	`, cutAt(t, midweek))
}

func TestAReminderRepeatsWhereverItSaysSo(t *testing.T) {
	eachCase(t, `
		en me to take pills every day at 8am => every day at 08:00 take pills
		en at 8am every day take pills => every day at 08:00 take pills
		en take pills at 8am daily => every day at 08:00 take pills
		en drink water every 2 hours => every 2 hours drink water
		es sacar la basura todos los lunes a las 8:00 => every Monday at 08:00 sacar la basura
		de Tabletten jeden Tag um 8 Uhr nehmen => every day at 08:00 Tabletten nehmen
		en on the 1st of every month at 9am pay rent => every month on the 1st at 09:00 pay rent
		en pills at 8am and 8pm every day => every day at 08:00 and 20:00 pills
		en Monday at 9am every week bins => every Monday at 09:00 bins
		en take 2 every day at 8am => every day at 08:00 take 2
		pt tomar remédio de 8 em 8 horas => every 8 hours tomar remédio
		en bins every Monday => refused
		en cancel the daily 9am standup => once
		en tomorrow say that we meet every Monday 8:00 => once
		de um 17 Uhr alle Kunden anrufen => once
	`, func(typed string, language locale.Language) string {
		rule, request, err := FindRule(typed, language)
		if err == nil && request == "" {
			return "once"
		}
		return outcome(err, "%s %s", rule.Words(), request)
	})
}

func TestClocksAsTheyAreTypedOnAPhone(t *testing.T) {
	eachCase(t, `
		en tomorrow at 8p gym => 01-09 20:00 gym
		en tomorrow 5:30a gym => 01-09 05:30 gym
		en tomorrow at 8 a walk => 01-09 08:00 a walk
		en tomorrow 930pm gym => 01-09 21:30 gym
		en tomorrow at 1730 train => 01-09 17:30 train
		en tomorrow meet at 1200 Main St => 9 Jan 09:00, 9 Jan 14:00, 9 Jan 18:00?
		en tomorrow 1000 euros => 9 Jan 09:00, 9 Jan 14:00, 9 Jan 18:00?
		en tomorrow at 8 30 pm gym => 01-09 20:30 gym
		en tomorrow at five thirty leave => 01-09 17:30 leave
		en tomorrow at quarter to 5 leave => 01-09 16:45 leave
		en tomorrow at 8-9pm gym => 01-09 20:00 gym
		en tomorrow 7:30 to 8:30pm yoga => 01-09 19:30 yoga
		en tomorrow 11-1pm lunch => 01-09 11:00 lunch
		en pls at 9 tmw bins => 01-09 09:00 bins
		en 2h oven => 8 Jan 14:00, 8 Jan 12:00?
		en 10 min tea => 8 Jan 10:10?
		en 30 min walk at 5pm => 01-08 17:00 30 min walk
		en after 10 minutes tea => 01-08 10:10 tea
		en in twenty minutes tea => 01-08 10:20 tea
		en in a couple of hours tea => 01-08 12:00 tea
		en in 1/2 hour tea => 01-08 10:30 tea
		es mañana como a las 5 de la tarde gym => 01-09 17:00 gym
		es en hora y media horno => 01-08 11:30 horno
		pt amanhã por volta das 15h ligar => 01-09 15:00 ligar
		fr ce midi appeler => 01-08 12:00 appeler
		fr dans 3/4 d'heure four => 01-08 10:45 four
		de in ner Stunde Ofen => 01-08 11:00 Ofen
		de morgen 1 Uhr mittags Essen => 01-09 13:00 Essen
		de morgen 1:30 Uhr mittags Essen => 01-09 13:30 Essen
		de morgen halb 12 mittags Essen => 01-09 11:30 Essen
		es mañana a las 12 menos cuarto del mediodía comer => 01-09 11:45 comer
	`, cutAt(t, midweek))
}

func TestRemindersAtTheEndsOfDaysMonthsAndSeasons(t *testing.T) {
	berlin := wednesday(t, "Berlin").Location()
	eachCase(t, `
		en at 9am on the 20th of next month rent => 02-20 09:00 rent
		en next month on the 20th at 9am rent => 02-20 09:00 rent
		en the 30th of next month at 9am rent => refused
		en 20th at 9am rent => 01-20 09:00 rent
		en last day of the month at 9am rent => 01-31 09:00 rent
		es el 15 del mes que viene a las 9 x => 02-15 09:00 x
		pt às 9h dia 20 do mês que vem x => 02-20 09:00 x
		fr le 20 du mois prochain à 9h x => 02-20 09:00 x
		de am 20. nächsten Monat um 9 Uhr x => 02-20 09:00 x
	`, cutAt(t, midweek))
	eachCase(t, `
		en in 1 day and 2 hours x => 03-31 00:00 x
		en in 26 hours x => 03-31 01:00 x
		en at 6 wake up => 30 Mar 06:00, 30 Mar 18:00?
		en tonight at 1 x => 03-30 01:00 x
	`, cutAt(t, time.Date(2031, 3, 29, 22, 0, 0, 0, berlin)))
	eachCase(t, `en tonight at 1 x => 01-08 01:00 x`, cutAt(t, time.Date(2031, 1, 8, 0, 30, 0, 0, berlin)))
}

func TestADayOfTheMonthWhoseTimeHasPassedIsTheNextOne(t *testing.T) {
	eachCase(t, `
		en on the 31st at 9am x => 03-31 09:00 x
		en on the 31st at 11am x => 01-31 11:00 x
		en on the 31st at 9 x => 01-31 21:00 x
		en 31 Jan at 9am x => refused
		en Friday the 31st at 9am x => refused
	`, cutAt(t, time.Date(2031, 1, 31, 10, 0, 0, 0, time.UTC)))
}

func TestWhatMayBeAZoneIsAskedAbout(t *testing.T) {
	eachCase(t, `
		en 3pm PT call => 8 Jan 15:00, 8 Jan 15:00 UTC-08:00?
		en tomorrow 3pm est call => 9 Jan 15:00, 9 Jan 15:00 UTC-05:00?
		en tomorrow 3pm CST call => 9 Jan 15:00, 9 Jan 15:00 UTC+08:00, 9 Jan 15:00 UTC-06:00?
		en tomorrow 3pm New York time call => 9 Jan 15:00, 9 Jan 15:00 UTC-05:00?
		en Friday call Sam at 3pm Eastern about rent => 10 Jan 15:00, 10 Jan 15:00 UTC-05:00?
		en call Sam tomorrow 3pm pst => 9 Jan 15:00, 9 Jan 15:00 UTC-08:00?
		en tomorrow 3pm London time call => 01-09 15:00 London time call
		en tomorrow 3pm EST call => 01-09 20:00 call
		es mañana 15:00 hora de Lima llamar => 9 ene 15:00, 9 ene 15:00 UTC-05:00?
		es mañana 15:00 hora de comer => 01-09 15:00 hora de comer
		en tomorrow 3pm nap time => 01-09 15:00 nap time
		fr demain 15h est la limite => 01-09 15:00 est la limite
		fr demain 15h et pas plus tard => 01-09 15:00 et pas plus tard
		de morgen 15 Uhr ist Abgabe => 01-09 15:00 ist Abgabe
	`, cutAt(t, midweek))
}

func TestWordsThatMayGoOnAboutWhenAreNamed(t *testing.T) {
	eachCase(t, `
		en at 10 to 5 leave => to 5
		en at 10 to 5pm leave => to 5
		en tomorrow at ten to five leave => to five
		en tomorrow at 8 30 call => 30
		en in 1hr 15 oven => 15
		en oven in 1hr 15 => 15
		en at 9am and 9pm pills => and 9pm
		en tomorrow at 9am or Friday call => or Friday
		en tomorrow at 9am and every day after pills => and every day
		en in 2 hours, then hourly water => then hourly
		en tomorrow at 9am every week pills => every week
		en at 9am twice a day pills => twice a day
		es mañana a las 9 y cada día después pastillas => y cada día
		de morgen um 9 Uhr und dann täglich Tabletten => und dann täglich
		en tomorrow at 8: 30 invoices => 01-09 08:00 30 invoices
		en tomorrow at 8am 30 invoices => 01-09 08:00 30 invoices
		en tomorrow at 9 to call Sam => 01-09 09:00 call Sam
		en tomorrow at 9am daily standup => 01-09 09:00 daily standup
		en in 2 hours 2 pills => 01-08 12:00 2 pills
		de morgen um 17 Uhr alle Kunden anrufen => 01-09 17:00 alle Kunden anrufen
	`, func(typed string, language locale.Language) string {
		if _, _, err := Cut(typed, midweek, language); err != nil {
			_, words, _ := strings.Cut(err.Error(), "“")
			words, _, _ = strings.Cut(words, "”")
			return words
		}
		return cutAt(t, midweek)(typed, language)
	})
}
