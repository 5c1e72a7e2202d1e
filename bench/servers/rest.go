package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"valet/bench/wire"
	"valet/demo"
)

// wrapREST makes the catalog and the report like those of a server that wraps a REST API: five tools for each kind
// of record, of about 1 kB each, and a page of six records with their links and their authors.
func wrapREST(crm *demo.Server, links int) {
	replaceCatalog(crm, 2)
	w := newWriter()
	const kinds = "account contact deal invoice label meeting note order project task team ticket"
	for kind := range strings.FieldsSeq(kinds) {
		for verb := range strings.FieldsSeq("list get create update delete") {
			var properties []string
			for name := range strings.FieldsSeq("id owner title status since cursor") {
				property := fmt.Sprintf(`%q: {"type": "string", "description": %q}`, name, w.words(14))
				properties = append(properties, property)
			}
			crm.SetTool(demo.Tool{
				Name: verb + "_" + kind, Description: w.words(35), ReadOnly: verb == "list" || verb == "get",
				Schema: `{"type": "object", "required": ["id"], "properties": {` + strings.Join(properties, ",") + `}}`,
			})
		}
	}
	tool, items := report(0), restRecords(6, links)
	tool.Run = func(call *demo.Call) (demo.Result, error) {
		var asked struct{ Tag string }
		err := json.Unmarshal(call.Arguments, &asked)
		return demo.Text(fmt.Sprintf(`{"summary":%q,"items":[%s]}`, wire.Answer(asked.Tag), items)), err
	}
	crm.SetTool(tool)
}

func restRecords(count, linksOfEach int) string {
	w := newWriter()
	links := func(path string) string {
		list := fmt.Appendf(nil, `"html_url":"https://crm.example/%s","url":"https://api.crm.example/v2/%[1]s"`, path)
		for i := range linksOfEach/2 - 2 {
			const link = `,"related%d_url":"https://api.crm.example/v2/workspaces/heron-labs/%s/related%[1]d"`
			list = fmt.Appendf(list, link, i, path)
		}
		return string(list)
	}
	records := make([]string, count)
	for i := range records {
		author := fmt.Sprintf(`{"id":%d,"login":"user%[1]d","type":"User","admin":false,%s}`,
			i, links(fmt.Sprint("users/", i)))
		records[i] = fmt.Sprintf(`{"id":%d,"title":%q,"state":"open","body":%q,"author":%s,"assignee":null,`+
			`"labels":[],"comments":%[1]d,"created_at":"2027-01-04T09:00:00Z","closed_at":null,%[5]s}`,
			i, w.words(5), w.words(40), author, links(fmt.Sprint("reports/", i)))
	}
	return strings.Join(records, ",")
}
