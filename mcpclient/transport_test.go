package mcpclient

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"valet/internal/safehttp"
	"valet/internal/secret"
)

func TestEventStreamForms(t *testing.T) {
	message := answerWith(`{"content":[{"type":"text","text":"found"}]}`)
	for name, body := range map[string]string{
		"CRLF":            "event: message\r\ndata: " + message + "\r\n\r\n",
		"bare CR":         ": hello\r\rdata:" + message + "\r\r",
		"byte order mark": "\ufeffdata: " + message + "\n\n",
		"several lines":   "data: " + strings.ReplaceAll(message, ",", ",\ndata: ") + "\n\n",
		"priming event":   "id: 1\ndata:\n\nevent: other\ndata: x\n\nid: 2\ndata: " + message + "\n\n",
		"unfinished":      "data: " + message,
		"other data":      "data: ping\n\n: " + strings.Repeat("x", 9000) + "\nevent: reply\ndata: " + message + "\n\ndata: [DONE]\n\n",
		"stray response":  `data: {"jsonrpc":"2.0","id":"x","result":{}}` + "\n\ndata: " + message + "\n\n",
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("save", stream(body))
			equal(t, name, r.mustCall(t, write).Content[0].Text, "found")
		})
	}
}

func TestRepliesThatBendTheRules(t *testing.T) {
	const found = `{"content":[{"type":"text","text":"found"}]}`
	as := func(contentType, body string) reply { return status(200, body, "Content-Type", contentType) }
	for name, bent := range map[string]reply{
		"quoted id":        status(200, `{"jsonrpc":"2.0","id":"$ID","result":`+found+`}`),
		"quoted in stream": stream(`data: {"jsonrpc":"2.0","id":"$ID","result":` + found + "}\n\n"),
		"fractional id":    status(200, `{"jsonrpc":"2.0","id":$ID.0,"result":`+found+`}`),
		"no id or version": status(200, `{"result":`+found+`}`),
		"null members":     status(200, `{"jsonrpc":2,"id":$ID,"method":null,"error":null,"result":`+found+`}`),
		"batch":            status(200, `[{"method":"notifications/message"},`+answerWith(found)+`]`),
		"byte order mark":  status(200, "\ufeff\n"+answerWith(found)),
		"status 202":       status(202, answerWith(found)),
		"as plain text":    as("text/plain", answerWith(found)),
		"with no type":     as("", answerWith(found)),
		"JSON as a stream": as("text/event-stream", answerWith(found)),
		"a stream as JSON": as("application/json", "event: message\ndata: "+answerWith(found)+"\n\n"),
	} {
		t.Run(name, func(t *testing.T) {
			withScripted(t, func(t *testing.T, s *scripted, r *rig) {
				s.next("save", bent)
				equal(t, "text", r.mustCall(t, write).Content[0].Text, "found")
			})
		})
	}
}

func TestErrorsThatBendTheRules(t *testing.T) {
	for _, body := range []string{
		`{"id":"$ID","error":{"code":"-32602","message":"No such date"}}`,
		`{"id":null,"result":null,"error":{"code":-32602,"message":"No such date"}}`,
		`{"id":$ID,"error":"No such date"}`,
	} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("find", status(200, body))
			equal(t, body, r.mustCall(t, read).Content[0].Text, "No such date")
		})
	}
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.next("save", status(200, `{"id":$ID,"result":{"content":[]},"error":{"code":-32602}}`))
		_, err := r.Call(t.Context(), write)
		wantError(t, err, Protocol, true)
	})
}

func TestCookiesStayWithTheirSession(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		setting := func(cookie string, usual reply) reply {
			return func(w http.ResponseWriter, request *http.Request, a arrival) {
				w.Header().Set("Set-Cookie", cookie)
				usual(w, request, a)
			}
		}
		last := func(step string) string { return s.arrivals(step)[s.count(step)-1].header.Get("Cookie") }
		s.next("initialize", setting("node=a; Path=/internal; Secure", s.usual["initialize"]))
		s.next("find", setting("node=b", s.usual["find"]))
		r.mustCall(t, read)
		equal(t, "call", last("find"), "node=a")
		equal(t, "stream", last(http.MethodGet), "node=a")

		alice := r.Client
		r.Client = r.pool.Client(Owner{Grant: "bob"}, r.server, nil)
		r.mustCall(t, read)
		equal(t, "another user", last("find"), "")

		r.Client = alice
		r.mustCall(t, read)
		equal(t, "replaced", last("find"), "node=b")
		s.next("find", status(404, ""))
		r.mustCall(t, read)
		equal(t, "a new session", last("find"), "")
	})
}

func TestLineEndsDoNotDependOnChunks(t *testing.T) {
	const sent = "\ufeffa\r\n\r\nb\r\rc\n\r"
	for _, source := range []io.Reader{strings.NewReader(sent), iotest.OneByteReader(strings.NewReader(sent))} {
		got, _ := io.ReadAll(&plainLines{source: source, mark: byteOrderMark})
		equal(t, "text", string(got), "a\n\nb\n\nc\n\n")
	}
}

func TestBrokenStreamIsResumedAndNeverRepeated(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.mustCall(t, read)
		s.always("save", stream("id: 7\nretry: 50\ndata:\n\n"))
		s.next(http.MethodGet, func(w http.ResponseWriter, _ *http.Request, a arrival) {
			equal(t, "position", a.header.Get("Last-Event-ID"), "7")
			emit(w, s.arrivals("save")[0], answerWith(`{"structuredContent":{"status":"applied"}}`))
		})
		equal(t, "result", string(r.mustCall(t, write).Structured), `{"status":"applied"}`)

		for i, refusal := range []reply{status(404, ""), status(401, ""), rpcError(400, -32000, "No")} {
			s.next(http.MethodGet, refusal)
			_, err := r.Call(t.Context(), write)
			wantError(t, err, Unavailable, true)
			equal(t, "sends", s.count("save"), i+2)
		}
	})
}

func TestEndlessAnswerIsCutOff(t *testing.T) {
	for _, kind := range []string{"application/json", "text/event-stream"} {
		withScripted(t, func(t *testing.T, s *scripted, r *rig) {
			s.next("find", func(w http.ResponseWriter, _ *http.Request, _ arrival) {
				w.Header().Set("Content-Type", kind)
				_, err := io.WriteString(w, "id: 1\ndata:\n\ndata: ")
				for filler := bytes.Repeat([]byte("x"), 1<<20); err == nil; {
					_, err = w.Write(filler)
				}
			})
			_, err := r.Call(t.Context(), read)
			wantError(t, err, TooLarge, true)
			r.mustCall(t, read)
		})
	}
}

func TestConnectionIsReusedAfterAStream(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		s.always("find", func(w http.ResponseWriter, _ *http.Request, a arrival) {
			emit(w, a, answerWith("{}"))
			time.Sleep(10 * time.Millisecond)
		})
		r.mustCall(t, read)
		before := r.network.dials.Load()
		for range 5 {
			time.Sleep(time.Second)
			r.mustCall(t, read)
		}
		equal(t, "new connections", r.network.dials.Load()-before, 0)
		time.Sleep(time.Second)
	})
}

// Left to itself, net/http sends a POST again when an HTTP/2 stream is reset with PROTOCOL_ERROR.
func TestWriteIsNotReplayedOverHTTP2(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScripted()
		r := newRig(t, s)
		r.mustCall(t, read)

		var sends atomic.Int32
		resetter := &network{incoming: make(chan net.Conn, 10), closed: make(chan struct{})}
		defer resetter.Close()
		go func() {
			for conn, err := resetter.Accept(); err == nil; conn, err = resetter.Accept() {
				go resetStreams(conn, &sends)
			}
		}()
		h2 := &http.Transport{DialContext: resetter.dial, Protocols: new(http.Protocols)}
		h2.Protocols.SetUnencryptedHTTP2(true)
		defer h2.CloseIdleConnections()
		synctest.Wait() // The listening stream, which opens beside the call, uses the same client.
		r.pool.sessions["alice"].http = &http.Client{Transport: h2}

		_, err := r.Call(t.Context(), write)
		wantError(t, err, Unavailable, true)
		equal(t, "sends", sends.Load(), 1)
		synctest.Wait()
		r.pool.sessions["alice"].http = &http.Client{Transport: r.transport}
		synctest.Wait()
	})
}

// resetStreams is an HTTP/2 server that answers each request's body with RST_STREAM(PROTOCOL_ERROR).
func resetStreams(conn net.Conn, sends *atomic.Int32) {
	const data, reset, settings = 0, 3, 4
	defer conn.Close()
	_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
	out := make(chan []byte, 10)
	defer close(out)
	go func() {
		for frame := range out {
			_, _ = conn.Write(frame)
		}
	}()
	out <- []byte{0, 0, 0, settings, 0, 0, 0, 0, 0}
	for header := make([]byte, 9); ; {
		if _, err := io.ReadFull(conn, header); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(header)>>8))
		if header[3] == data {
			sends.Add(1)
			out <- append(append([]byte{0, 0, 4, reset, 0}, header[5:]...), 0, 0, 0, 1)
		}
	}
}

type refusingGuard struct{}

func (refusingGuard) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, safehttp.ErrForbidden
}

func TestGuardsRefusalIsNotAnOutage(t *testing.T) {
	withScripted(t, func(t *testing.T, _ *scripted, r *rig) {
		r.pool.options.HTTP = func(string) *http.Client { return &http.Client{Transport: refusingGuard{}} }
		_, err := r.Call(t.Context(), read)
		equal(t, "step", wantError(t, err, Blocked, false).Step, "initialize")
	})
}

func TestCredentialsAreSentButNeverReturned(t *testing.T) {
	withScripted(t, func(t *testing.T, s *scripted, r *rig) {
		r.server.Headers = map[string]secret.String{"X-Api-Key": secret.New("key-0123456789"), "X-Team": secret.New("growth-and-sales")}
		s.next("find", func(w http.ResponseWriter, request *http.Request, a arrival) {
			echo := a.header.Get("Authorization") + " " + a.header.Get("X-Api-Key") + " " + a.header.Get("X-Team")
			result(`{"content":[{"type":"text","text":"`+echo+`"}]}`)(w, request, a)
		})
		equal(t, "text", r.mustCall(t, read).Content[0].Text, "Bearer [secret] [secret] growth-and-sales")
	})
}
