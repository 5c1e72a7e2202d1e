package dashboard_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"valet/storage"
)

// populate adds connected members, and ten audit entries for each. What the benchmark looks for is equally many
// at any size, so that each page has the same rows, and is oldest, so that a scan would have to pass all else.
func (s *site) populate(b *testing.B, users int) {
	const wanted = 60
	s.write(b, func(tx *storage.Tx) (err error) {
		for i := 0; i < users && err == nil; i++ {
			var user storage.User
			user, err = tx.AddUser(fmt.Sprintf("whatsapp:+1555%07d", i*7919%10_000_000), s.now)
			if user.Name = fmt.Sprintf("Given%x Family%d", i*40503%65536, i); i%(users/wanted) == 0 {
				user.Name = "Common " + user.Name
			}
			err = errors.Join(err, tx.DescribeUser(user), tx.SetMember(user.Address, storage.Member{}),
				tx.AddConnection(storage.Connection{ID: user.ID.String(), User: user.ID, Server: "crm", UsedAt: s.now}))
		}
		for i := 0; i < 10*users && err == nil; i++ {
			entry := call("crm", "find", "", "returned")
			entry.At = s.now.Add(time.Duration(i-10*users) * time.Millisecond)
			if entry.User = storage.UserID(2 + i%(users-1)); i%2 == 0 {
				entry.User = 1 // Half of all entries are one person's.
			}
			switch i / (2 * wanted) {
			case 0:
				entry.Server, entry.Outcome = "studio", "unknown"
			case 1:
				entry.Kind, entry.Outcome = storage.AuditSignIn, storage.OutcomeDone
			default:
				if i%10 == 0 {
					entry.Outcome = "error"
				}
			}
			err = tx.AddAudit(entry)
		}
		return err
	})
}

// BenchmarkPages compares each page at 100,000 users and a million audit entries with the same page at 100 and 1,000.
// It takes turns between the two, so that both meet the same load.
func BenchmarkPages(b *testing.B) {
	var sites [2]*site
	var cookies [2]*http.Cookie
	for i, users := range []int{100, 100_000} {
		sites[i] = newSite(b)
		sites[i].populate(b, users)
		cookies[i] = sites[i].logIn(b)
	}
	for _, path := range []string{
		"/", "/users", "/users?order=newest", "/users?q=common", "/users?q=family0", "/users?q=0007919", "/users?q=nobody",
		"/calls", "/calls?page=500", "/calls?server=studio", "/calls?server=removed", "/calls?only=failures",
		"/calls?only=unknown", "/calls?only=sign_in", "/calls?only=unknown&server=crm", "/calls?user=id:1",
		"/calls?user=%2B15550000000", "/calls?user=id:1&server=studio", "/calls?user=id:1&only=unknown",
		"/calls?user=id:2&server=crm",
	} {
		b.Run(strings.Replace(path, "/", "_", 1), func(b *testing.B) {
			var times [2][]time.Duration
			for b.Loop() {
				for i, s := range sites {
					began := time.Now()
					answer := s.as(cookies[i], path, nil)
					if times[i] = append(times[i], time.Since(began)); answer.Code != http.StatusOK {
						b.Fatal(answer.Body)
					}
				}
			}
			few, many := median(times[0]), median(times[1])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(few, "µs/100")
			b.ReportMetric(many, "µs/100000")
			b.ReportMetric(many/few, "ratio")
		})
	}
}

func median(times []time.Duration) (microseconds float64) {
	slices.Sort(times)
	return float64(times[len(times)/2].Microseconds())
}
