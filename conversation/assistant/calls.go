package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"valet/conversation/assistant/llm"
	"valet/internal/budget"
	"valet/internal/contain"
)

// maxCalls bounds the calls that are run of one reply.
const maxCalls = 16

const badArguments = "Not run: the arguments are not a valid JSON object for this tool."

// lookup is an open call that goes to a server.
type lookup struct {
	call    *openCall
	server  string
	isRead  bool // Of a tool, not of a resource.
	isSkill bool // Which every role may read.
	fetch   func(context.Context) (finding, error)
	found   finding
}

func (l *lookup) run(ctx context.Context) (err error) {
	ctx, done := budget.Of(ctx).Share(ctx)
	defer done()
	l.found, err = l.fetch(ctx)
	return err
}

// settle gives the open calls their results, as far as it can without the user, and returns what
// is needed of them: a yes to held reads first, then to writes, then a sign-in, then a yes to a schedule.
func (r *run) settle(ctx context.Context) Stop {
	var stop Stop
	var lookups []*lookup
	state := &r.h.progress
	for i := range state.Open {
		if call := &state.Open[i]; call.Result == "" {
			if l := r.route(call, &stop); l != nil {
				lookups = append(lookups, l)
			}
		}
	}
	failures := contain.SideBySide(len(lookups), func(i int) error { return lookups[i].run(ctx) })
	if ctx.Err() != nil {
		return Stop{}
	}
	for i, l := range lookups {
		switch err := failures[i]; {
		case errors.Is(err, ErrSignIn) && !r.h.ReadOnly:
			stop.SignIn = l.server
		case errors.Is(err, contain.ErrPanic):
			r.options.Log.Error("a read for the model failed", "server", l.server, "error", err)
			r.h.present(l.call, "The call failed.\n", "a fault on the assistant's side")
		case err != nil:
			r.h.addSource(l.server) // It may quote the server. It may quote the model too, so From stays empty.
			r.h.present(l.call, "The call failed.\n", err.Error())
		default:
			l.call.From = l.server
			l.call.Result = r.h.show(l.found, l.server)
			if !l.isRead && !l.isSkill {
				r.h.addOrigin(l.server, "", false)
			}
			verified := func(server string) bool { return l.isRead && server == l.server }
			state.Unverified = slices.DeleteFunc(state.Unverified, verified)
		}
	}
	switch {
	case len(stop.Held) > 0:
		return Stop{Held: stop.Held}
	case len(stop.Writes) > 0:
		return Stop{Writes: stop.Writes}
	case stop.SignIn != "":
		return Stop{SignIn: stop.SignIn}
	case stop.Schedule == nil:
		r.h.closeCalls()
	}
	return stop
}

// ownArguments are those of all the loop's own tools.
type ownArguments struct {
	Query, Name, Server, URI string
	Kind, When, What         string
	Arguments                llm.Arguments
	Result, Page             json.Number
}

// route answers a call at once, adds it to stop, or returns the lookup that answers it.
func (r *run) route(call *openCall, stop *Stop) *lookup {
	if !slices.Contains(ownNames, call.Name) {
		return r.routeTool(call, call.Name, call.Arguments, stop)
	}
	var given ownArguments
	err := json.Unmarshal([]byte(call.Arguments), &given)
	inner, valid := given.Arguments.Object()
	server := r.box.server(given.Server)
	switch {
	case err != nil || !valid:
		call.Result = badArguments
	case call.Name == callTool:
		return r.routeTool(call, given.Name, inner, stop)
	case call.Name == searchTools:
		r.h.present(call, "", r.box.search(given.Query))
	case call.Name == readMore:
		id, _ := given.Result.Int64() // Zero is answered as any other wrong number.
		page, _ := given.Page.Int64()
		r.h.page(call, int(id), int(page))
	case call.Name == proposeSchedule:
		r.routeSchedule(call, given, stop)
	case server == nil:
		call.Result = "There is no such server."
	case call.Name == readReference:
		return r.reference(call, server, given.URI, stop)
	case server.Connected:
		call.Result = "The user is signed in."
	case r.h.ReadOnly:
		call.Result = "Nobody can sign in during a scheduled run."
	default:
		stop.SignIn = server.Name
	}
	return nil
}

// routeTool is the one way to a server's tool. Only a tool known to be read-only is ever run from here.
func (r *run) routeTool(open *openCall, name string, given llm.Arguments, stop *Stop) *lookup {
	t := r.box.find(name)
	if t == nil {
		r.missing(open, name, stop)
		return nil
	}
	call := Call{ID: open.ID, Server: t.server, Tool: t.name, Arguments: json.RawMessage(given)}
	call.Flows = r.flows(call, t.definition, t.openWorld)
	switch err := r.host.Check(call); {
	case errors.Is(err, ErrSignIn):
		stop.SignIn = t.server
	case err != nil && t.readOnly:
		r.h.present(open, "Not run.\n", withDefinition(err, t))
	case err != nil:
		r.h.present(open, "Not proposed, nothing was written.\n", withDefinition(err, t))
	case !t.readOnly:
		open.Proposed = t.server
		stop.Writes = append(stop.Writes, call)
	case call.Flows != nil:
		r.hold(open, call, stop)
	default:
		r.h.addOrigin(t.server, t.name, false)
		return &lookup{call: open, server: t.server, isRead: true, fetch: func(ctx context.Context) (finding, error) {
			result, err := r.host.Read(ctx, call)
			if err != nil {
				return finding{}, err
			}
			return findingOf(result), nil
		}}
	}
	return nil
}

// withDefinition adds the server's own schema, since the rule that was broken may be one that the plain form lacks.
// It also spares the model a search after it has called a tool from its name, or from memory.
func withDefinition(invalid error, t *tool) string {
	whole := t.definition
	whole.Parameters = t.schema
	return invalid.Error() + "\n" + string(encode(whole))
}

// missing answers a call of a tool that is not on offer, perhaps because its server's sign-in has ended.
func (r *run) missing(open *openCall, name string, stop *Stop) {
	prefix, _, _ := strings.Cut(name, "__")
	if s := r.box.server(prefix); s != nil && !s.Connected && !r.h.ReadOnly {
		stop.SignIn = s.Name
		return
	}
	open.Result = "Not run: no tool of that name is available."
}

func (r *run) reference(call *openCall, s *serverTools, link string, stop *Stop) *lookup {
	uri := resolve(s.SkillURI, link)
	read := Call{ID: call.ID, Server: s.Name, Tool: readReference, Arguments: encode(map[string]string{"uri": uri})}
	if read.Flows = r.flows(read, readReferenceTool, false); read.Flows != nil {
		r.hold(call, read, stop)
		return nil
	}
	fetch := func(ctx context.Context) (found finding, _ error) {
		data, err := r.host.Resource(ctx, s.Name, uri)
		folder, _ := path.Split(s.SkillURI)
		if folder != "" && strings.HasPrefix(uri, folder) && !strings.Contains(uri, "..") {
			found.note = "This is part of the server's skill, and ranks with it.\n"
		}
		found.data = excerptOf(resolveLinks(data, uri), maxLongBytes)
		return found, err
	}
	return &lookup{call: call, server: s.Name, isSkill: uri == s.SkillURI, fetch: fetch}
}
