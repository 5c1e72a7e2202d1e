package demotest

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"valet/demo"
)

// Studio replaces the CRM with a fictional video studio, laid out as the preset with workspaces
// expects: the issuer is on a second host, its metadata is only on the MCP host, initialize and
// tools/list need no token, and there is no revocation and no return page.
//
// Its tools are find (type "workspaces" or "projects"), switch_workspace and create_project. Everyone
// has the workspaces Marketing (w1, active at first), Support (w2) and Training (w3).
func Studio() Option { return func(s *settings) { s.studio = true } }

func newStudio(options demo.Options, issuerOrigin string) *demo.Server {
	s := demo.NewEmpty(options, demo.Layout{
		Title:          "Sample Studio",
		Instructions:   "Confirm the workspace before creating anything.",
		Resource:       options.Origin + "/mcp",
		Issuer:         issuerOrigin + "/oauth/2.1",
		IssuerMetadata: options.Origin + "/.well-known/oauth-authorization-server",
		Registration:   options.Origin + "/register",
		Scopes:         []string{"openid", "email", "profile"},
		OpenCatalog:    true,
	})
	data := &studio{active: map[string]string{}, projects: map[string][]project{}}
	// find has no read-only hint: it takes the preset to know that it writes nothing.
	s.SetTool(demo.Checked(demo.Tool{
		Name: "find", Description: "List your workspaces, or the projects of the active one.",
		Schema: `{"type": "object", "required": ["type"], "properties": {"type": {"type": "string", "enum": ["workspaces", "projects"]}}}`,
	}, data.find))
	s.SetTool(demo.Checked(demo.Tool{
		Name: "switch_workspace", Description: "Make another workspace the active one.",
		Schema: `{"type": "object", "required": ["workspaceId"], "properties": {"workspaceId": {"type": "string"}}}`,
	}, data.switchWorkspace))
	s.SetTool(demo.Checked(demo.Tool{
		Name: "create_project", Description: "Start a project in the active workspace.",
		Schema: `{"type": "object", "required": ["title"], "properties": {"title": {"type": "string"}}}`,
	}, data.createProject))
	return s
}

// studio holds each person's active workspace and projects.
type studio struct {
	mu       sync.Mutex
	active   map[string]string
	projects map[string][]project
}

type workspace struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Active bool   `json:"active"`
}

type project struct {
	ID        string `json:"project_id"`
	Title     string `json:"title"`
	Workspace string `json:"workspace"`
}

func (s *studio) workspaces(person string) (all []workspace, active workspace) {
	all = []workspace{{ID: "w1", Name: "Marketing"}, {ID: "w2", Name: "Support"}, {ID: "w3", Name: "Training"}}
	for n := range all {
		if all[n].ID == cmp.Or(s.active[person], "w1") {
			all[n].Active = true
			active = all[n]
		}
	}
	return all, active
}

func (s *studio) find(call *demo.Call, wanted struct{ Type string }) demo.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, active := s.workspaces(call.Person)
	if wanted.Type == "workspaces" {
		return demo.Structured(map[string][]workspace{"workspaces": all})
	}
	projects := slices.DeleteFunc(append([]project{}, s.projects[call.Person]...),
		func(p project) bool { return p.Workspace != active.Name })
	return demo.Structured(map[string][]project{"projects": projects})
}

func (s *studio) switchWorkspace(call *demo.Call, wanted struct{ WorkspaceID string }) demo.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, _ := s.workspaces(call.Person)
	for _, w := range all {
		if w.ID == wanted.WorkspaceID {
			s.active[call.Person] = w.ID
			return demo.Text("Switched to " + w.Name + ".")
		}
	}
	return demo.Failure("You have no workspace " + wanted.WorkspaceID + ".")
}

func (s *studio) createProject(call *demo.Call, p project) demo.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, active := s.workspaces(call.Person)
	p.ID, p.Workspace = "project-"+strconv.Itoa(len(s.projects[call.Person])+1), active.Name
	s.projects[call.Person] = append(s.projects[call.Person], p)
	return demo.Structured(p)
}
