package cloudapi

import (
	"context"
	"errors"
	"fmt"

	"valet/channel/internal/hosted"
)

// Subscription says whether the business account passes its messages to the token's app.
// Without that, Meta verifies the webhook and then never calls it.
type Subscription struct {
	Subscribed bool
	Address    string // A POST there, with the access token, subscribes the app.
}

// Subscription asks Meta. The number's health status is what names its business account and the app.
func (c *Channel) Subscription(ctx context.Context) (Subscription, error) {
	number, err := call[struct {
		Status struct {
			Entities []struct {
				Type string `json:"entity_type"`
				ID   string `json:"id"`
			} `json:"entities"`
		} `json:"health_status"`
	}](ctx, c, c.config.PhoneNumberID+"?fields=health_status", hosted.Body{})
	if err != nil {
		return Subscription{}, fmt.Errorf("looking up the business account: %w", err)
	}
	ids := map[string]string{}
	for _, entity := range number.Status.Entities {
		ids[entity.Type] = entity.ID
	}
	if ids["WABA"] == "" || ids["APP"] == "" {
		return Subscription{}, errors.New("the number's health status names no business account or no app")
	}

	path := ids["WABA"] + "/subscribed_apps"
	apps, err := call[struct {
		Data []struct {
			App struct {
				ID string `json:"id"`
			} `json:"whatsapp_business_api_data"`
		} `json:"data"`
	}](ctx, c, path, hosted.Body{})
	if err != nil {
		return Subscription{}, fmt.Errorf("listing the subscribed apps: %w", err)
	}
	found := Subscription{Address: c.config.BaseURL + "/" + path}
	for _, listed := range apps.Data {
		found.Subscribed = found.Subscribed || listed.App.ID == ids["APP"]
	}
	return found, nil
}
