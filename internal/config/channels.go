package config

import "valet/internal/secret"

// WhatsApp is the linked-device channel.
type WhatsApp struct {
	Enabled  bool   `yaml:"enabled"`
	Phone    string `yaml:"phone"` // Pair this number by code instead of by QR.
	SelfChat bool   `yaml:"self_chat"`
	Version  string `yaml:"version"` // Overrides the WhatsApp Web version that is fetched at start.
}

// Telegram is the Bot API channel.
type Telegram struct {
	Token   secret.String `yaml:"token"`
	BaseURL string        `yaml:"base_url"`
}

// CloudAPI is the WhatsApp Business Cloud API channel. Its webhook is served on Config.Listen.
type CloudAPI struct {
	PhoneNumberID     string        `yaml:"phone_number_id"`
	AccessToken       secret.String `yaml:"access_token"`
	AppSecret         secret.String `yaml:"app_secret"`
	VerifyToken       secret.String `yaml:"verify_token"`
	Template          string        `yaml:"template"`          // Sent when a notice falls outside the 24-hour window.
	TemplateLanguages List          `yaml:"template_language"` // Those that it is approved in. The first is for everyone else.
	BaseURL           string        `yaml:"base_url"`
}
