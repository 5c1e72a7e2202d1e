package cloudapitest

import "net/http"

const (
	accountID = "102000000000001"
	appID     = "103000000000001"
)

// Unsubscribe takes the app off the business account's subscribed apps.
func (s *Server) Unsubscribe() { s.unsubscribed.Store(true) }

func describeNumber(r *http.Request) Object {
	if r.FormValue("fields") != "health_status" {
		return Object{"id": PhoneNumberID, "display_phone_number": "+1 555-010-0000"}
	}
	return Object{"id": PhoneNumberID, "health_status": Object{"entities": []Object{
		{"entity_type": "PHONE_NUMBER", "id": PhoneNumberID},
		{"entity_type": "WABA", "id": accountID},
		{"entity_type": "APP", "id": appID},
	}}}
}

// subscribedApps always lists another app, as a new account lists Meta's own.
func (s *Server) subscribedApps() Object {
	apps := []Object{{"whatsapp_business_api_data": Object{"id": "104000000000001"}}}
	if !s.unsubscribed.Load() {
		apps = append(apps, Object{"whatsapp_business_api_data": Object{"id": appID}})
	}
	return Object{"data": apps}
}
