package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
)

// Call is one run of a tool.
type Call struct {
	Context   context.Context // Ends when the client cancels or hangs up.
	Person    string          // In lower case.
	Arguments json.RawMessage

	session       *session
	reply         *reply
	progressToken json.RawMessage
}

// Result is a tools/call result as it goes on the wire: JSON on one line.
type Result []byte

// Structured returns a value as structured content, repeated as text for older clients.
func Structured(value any) Result {
	data := encode(value)
	return Result(encode(object{"structuredContent": data, "content": textContent(string(data))}))
}

// Text returns one block of text.
func Text(text string) Result { return Result(encode(object{"content": textContent(text)})) }

// Failure returns a result that is marked isError.
func Failure(reason string) Result {
	return Result(encode(object{"content": textContent(reason), "isError": true}))
}

func textContent(text string) []object { return []object{{"type": "text", "text": text}} }

func (s *Server) callTool(ctx context.Context, w http.ResponseWriter, m message, session *session, g *grant) {
	tool, known := s.Tool(m.Params.Name)
	if !s.permit(w, g, tool.Scope) {
		return
	}
	reply := replyTo(w, m)
	if revision, listed := s.catalog.revision.Load(), session.listed.Load(); listed != 0 && listed != revision {
		session.listed.Store(revision)
		reply.send(object{"method": "notifications/tools/list_changed"})
	}
	if !known {
		reply.finish(nil, &Error{Code: invalidParams, Message: "Unknown tool: " + m.Params.Name})
		return
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	session.running.Store(string(m.ID), cancel)
	defer session.running.Delete(string(m.ID))

	call := &Call{ctx, g.person, m.Params.Arguments, session, reply, m.Params.Meta.ProgressToken}
	if call.Arguments == nil {
		call.Arguments = json.RawMessage("{}")
	}
	s.ledger.record(func(l *Ledger) { l.Calls = append(l.Calls, CallRecord{tool.Name, call.Person, call.Arguments}) })
	result, err := tool.Run(call)
	var failure *Error
	if err != nil && !errors.As(err, &failure) {
		failure = &Error{Code: internalError, Message: err.Error()}
	}
	reply.finish(json.RawMessage(result), failure)
}

// Progress tells the client how far the call is, if it asked to be told.
func (c *Call) Progress(done, total float64, text string) {
	if c.progressToken != nil {
		c.reply.send(object{"method": "notifications/progress", "params": object{
			"progressToken": c.progressToken, "progress": done, "total": total, "message": text,
		}})
	}
}

// Answer is what a user did with an elicitation.
type Answer struct {
	Action  string          `json:"action"` // "accept", "decline" or "cancel".
	Content json.RawMessage `json:"content"`
}

// Elicit asks the user to fill in a form, given as a JSON schema, and waits for the answer.
func (c *Call) Elicit(question, schema string) (Answer, error) {
	return c.elicit(object{"mode": "form", "message": question, "requestedSchema": json.RawMessage(schema)})
}

// ElicitURL asks the user to open a link, and waits for the answer.
func (c *Call) ElicitURL(question, link string) (Answer, error) {
	return c.elicit(object{"mode": "url", "message": question, "url": link, "elicitationId": rand.Text()})
}

func (c *Call) elicit(request object) (answer Answer, err error) {
	if !c.session.canElicit {
		return answer, errors.New("the client does not take elicitations")
	}
	id, responses := encode(rand.Text()), make(chan message, 1)
	c.session.questions.Store(string(id), responses)
	defer c.session.questions.Delete(string(id))
	c.reply.send(object{"id": id, "method": "elicitation/create", "params": request})
	select {
	case <-c.Context.Done():
		return answer, c.Context.Err()
	case response := <-responses:
		if response.Error != nil {
			return answer, response.Error
		}
		err = json.Unmarshal(response.Result, &answer)
		return answer, err
	}
}
