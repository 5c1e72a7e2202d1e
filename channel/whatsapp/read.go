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
		return channel.Message{Kind: channel.Reaction, Text: reaction.GetText(), Question: reaction.GetKey().GetID()}, reaction.GetText() != ""
	case !isSpoken(content):
		return message, false
	}
	surroundings := contextOf(content)
	message = channel.Message{Text: textOf(content), Quoted: textOf(surroundings.GetQuotedMessage()), Attachment: attachmentOf(content)}
	switch {
	case event.IsEdit:
		message.Kind = channel.Edit
	case content.GetStickerMessage() != nil:
		message.Kind = channel.Sticker
	case content.GetContactMessage() != nil || content.GetContactsArrayMessage() != nil:
		message.Kind = channel.Contact
	case content.GetLocationMessage() != nil || content.GetLiveLocationMessage() != nil:
		message.Kind = channel.Location
	case surroundings.GetIsForwarded():
		message.Kind = channel.Forward
	case message.Text == "" && message.Attachment == nil:
		message.Kind = channel.Unsupported
	}
	return message, true
}

// isSpoken reports whether content has any part that a chat shows as a message.
func isSpoken(content *waE2E.Message) (spoken bool) {
	content.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		switch field.Name() {
		case "messageContextInfo", "protocolMessage", "senderKeyDistributionMessage", "fastRatchetKeySenderKeyDistributionMessage",
			"pollUpdateMessage", "encReactionMessage", "encEventResponseMessage", "keepInChatMessage", "pinInChatMessage",
			"albumMessage", "stickerSyncRmrMessage", "placeholderMessage", "callLogMesssage",
			"associatedChildMessage": // The HD copy of a photo, or a motion photo's clip.
		default:
			spoken = true
		}
		return !spoken
	})
	return spoken
}

func textOf(content *waE2E.Message) string {
	return cmp.Or(content.GetConversation(), content.GetExtendedTextMessage().GetText(),
		content.GetImageMessage().GetCaption(), content.GetVideoMessage().GetCaption(), content.GetDocumentMessage().GetCaption())
}

func contextOf(content *waE2E.Message) *waE2E.ContextInfo {
	return cmp.Or(content.GetExtendedTextMessage().GetContextInfo(), content.GetImageMessage().GetContextInfo(),
		content.GetVideoMessage().GetContextInfo(), content.GetDocumentMessage().GetContextInfo(), content.GetAudioMessage().GetContextInfo())
}
