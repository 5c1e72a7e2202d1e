package daemon_test

import (
	"fmt"
	"net/http/httptest"
	"regexp"
	"testing"

	"valet/channel/whatsapp/whatsapptest"
	"valet/conversation/assistant/modeltest"
	"valet/demo/demotest"
)

func TestTheMetricsCountCachedTokensApart(t *testing.T) {
	network := whatsapptest.NewServer()
	t.Cleanup(network.Close)
	model := httptest.NewServer(&modeltest.Model{Otherwise: modeltest.Raw(`{"choices":[{"message":{"content":"Hi."}}],
		"usage":{"prompt_tokens":900,"prompt_tokens_details":{"cached_tokens":800},"completion_tokens":7}}`)})
	t.Cleanup(model.Close)
	o := startObserved(t, network, fmt.Sprintf(
		"access: {allow: '+15550100001'}\nservers: {crm: %s}\nmodel: {base_url: %q, name: scripted}",
		demotest.Start(t).Settings(), model.URL+"/v1"))
	o.pair(network)
	o.await(o.monitoring+"/readyz", "^ready")
	o.ask(network.AddPerson("Alice", "+15550100001"), "Hello")
	for kind, count := range map[string]int{"input": 100, "cached": 800, "output": 7} {
		series := fmt.Sprintf("valet_model_tokens_total{model=\"model\",kind=%q} %d\n", kind, count)
		o.await(o.monitoring+"/metrics", regexp.QuoteMeta(series))
	}
}

func TestAModelsProblemsEndWithItsSettings(t *testing.T) {
	network := whatsapptest.NewServer()
	t.Cleanup(network.Close)
	model := httptest.NewServer(&modeltest.Model{Otherwise: modeltest.BadKey()})
	t.Cleanup(model.Close)
	withoutModel := fmt.Sprintf("access: {allow: '+15550100001'}\nservers: {crm: %s}\n", demotest.Start(t).Settings())
	o := startObserved(t, network, withoutModel+fmt.Sprintf(
		"model: {base_url: %q, name: first, fallback: {base_url: %[1]q, name: second}}", model.URL+"/v1"))
	o.pair(network)
	o.await(o.monitoring+"/readyz", "^ready")
	o.ask(network.AddPerson("Alice", "+15550100001"), "Hello")
	o.await(o.monitoring+"/metrics", "model_fallback_bad_key")

	o.reload(withoutModel)
	o.await(o.dashboard+"/", "No problems")
}
