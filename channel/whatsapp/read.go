package whatsapp

import (
	"cmp"

	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types/events"
	"google.golang.org/protobuf/reflect/protoreflect"

	"valet/channel"
)

// read gives a message's content. It reports false for what nobody said: keys, deletions, votes and the like.
func read(event *events.Message) (message channel.Message, ok bool) {
	content := event.Message
	switch {
	case content.GetProtocolMessage().GetEditedMessage() != nil:
		return channel.Message{Kind: channel.Edit, Text: textOf(content.GetProtocolMessage().GetEditedMessage())}, true
	case content.GetSecretEncryptedMessage() != nil:
		return channel.Message{Kind: channel.Edit}, true
	case content.GetReactionMessage() != nil:
		reaction := content.GetReactionMessage()
		message = channel.Message{Kind: channel.Reaction, Text: reaction.GetText(), Question: reaction.GetKey().GetID()}
		return message, message.Text != ""
	case !isVisible(content):
		return message, false
	}
	contextInfo := contextOf(content)
	message.Text, message.Attachment = textOf(content), attachmentOf(content)
	message.Quoted = textOf(contextInfo.GetQuotedMessage())
	switch {
	case event.IsEdit:
		message.Kind = channel.Edit
	case content.GetStickerMessage() != nil:
		message.Kind = channel.Sticker
	case content.GetContactMessage() != nil || content.GetContactsArrayMessage() != nil:
		message.Kind, message.Card = channel.Contact, contactsOf(content)
	case content.GetLocationMessage() != nil || content.GetLiveLocationMessage() != nil:
		message.Kind, message.Card = channel.Location, locationOf(content)
	case contextInfo.GetIsForwarded():
		message.Kind = channel.Forward
	case message.Text == "" && message.Attachment == nil:
		message.Kind = channel.Unsupported
	}
	return message, true
}

func contactsOf(content *waE2E.Message) *channel.Card {
	var card channel.Card
	for _, contact := range append(content.GetContactsArrayMessage().GetContacts(), content.GetContactMessage()) {
		card.AddContact(contact.GetDisplayName(), contact.GetVcard())
	}
	return &card
}

func locationOf(content *waE2E.Message) *channel.Card {
	if live := content.GetLiveLocationMessage(); live != nil {
		return channel.Place("", "", live.GetDegreesLatitude(), live.GetDegreesLongitude())
	}
	at := content.GetLocationMessage()
	return channel.Place(at.GetName(), at.GetAddress(), at.GetDegreesLatitude(), at.GetDegreesLongitude())
}

// isVisible reports whether content has any part that a chat shows as a message.
func isVisible(content *waE2E.Message) (visible bool) {
	content.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		switch field.Name() {
		case "messageContextInfo", "protocolMessage",
			"senderKeyDistributionMessage", "fastRatchetKeySenderKeyDistributionMessage",
			"pollUpdateMessage", "encReactionMessage", "encEventResponseMessage", "keepInChatMessage", "pinInChatMessage",
			"albumMessage", "stickerSyncRmrMessage", "placeholderMessage", "callLogMesssage",
			"associatedChildMessage": // The HD copy of a photo, or a motion photo's clip.
		default:
			visible = true
		}
		return !visible
	})
	return visible
}

func textOf(content *waE2E.Message) string {
	return cmp.Or(content.GetConversation(), content.GetExtendedTextMessage().GetText(),
		content.GetImageMessage().GetCaption(), content.GetVideoMessage().GetCaption(),
		content.GetDocumentMessage().GetCaption())
}

func contextOf(content *waE2E.Message) *waE2E.ContextInfo {
	return cmp.Or(content.GetExtendedTextMessage().GetContextInfo(), content.GetImageMessage().GetContextInfo(),
		content.GetVideoMessage().GetContextInfo(), content.GetDocumentMessage().GetContextInfo(),
		content.GetAudioMessage().GetContextInfo())
}
