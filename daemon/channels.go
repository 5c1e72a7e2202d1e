package daemon

import (
	"valet/channel"
	"valet/channel/cloudapi"
	"valet/channel/telegram"
	"valet/conversation"
	"valet/conversation/phrase"
	"valet/internal/config"
	"valet/internal/locale"
)

// channels makes the channels that the configuration turns on.
func (d *Daemon) channels(settings *config.Config) (all []channel.Channel) {
	if d.Console != nil {
		return []channel.Channel{d.Console}
	}
	if settings.WhatsApp.Enabled {
		d.whatsapp = d.newWhatsApp(settings)
		all = append(all, d.whatsapp)
	}
	if c := settings.Telegram; c != nil {
		all = append(all, telegram.New(telegram.Options{
			Config: *c, Commands: telegramMenu, Language: settings.Language,
			Memory: d.db.Memory(telegram.Name), HTTP: d.http.For(c.BaseURL), Health: &d.health, Log: d.log,
		}))
	}
	if c := settings.CloudAPI; c != nil {
		business := cloudapi.New(cloudapi.Options{
			Words:  phrase.ChannelWords,
			Config: *c, Memory: d.db.Memory(cloudapi.Name), HTTP: d.http.For(c.BaseURL), Health: &d.health, Log: d.log,
		})
		d.public.Handle(cloudapi.WebhookPath, business)
		all = append(all, business)
	}
	return all
}

func telegramMenu(language locale.Language) (menu []telegram.Command) {
	for _, command := range conversation.Commands() {
		menu = append(menu, telegram.Command{Name: command.Name, Description: command.Help.In(language)})
	}
	return menu
}
