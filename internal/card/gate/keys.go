package gate

import (
	"cmp"
	"maps"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
)

// boardComparison sorts the wiring, clock and flash keys in which an image differs from a board.
// Compiled values decide where they can be read, and the texts decide the rest.
type boardComparison struct {
	board, image *source.Source
	// textChanges and bitChanges hold what differs in each layer, by key.
	textChanges map[string]inicfg.Change
	bitChanges  map[string]fieldmap.Evidence
	// fromVendor says that the image may be a vendor's own file.
	fromVendor bool

	// whyIncomplete is set if settings may differ unseen, in a way that no vendor's update explains.
	whyIncomplete string

	differing []string
	// oneSided keys are in one text alone, in an update of the same board.
	oneSided []string
	// doubtful keys differ only at a place that may not be theirs.
	doubtful []string
}

func compareBoards(board, image *source.Source) boardComparison {
	b := boardComparison{
		board: board, image: image,
		textChanges: textChanges(board, image),
		bitChanges:  bitChanges(board, image),
		// A vendor builds one image for each board and release, so a second one has been edited.
		fromVendor:    mayBeVendors(image) && !sameLabel(board, image),
		whyIncomplete: whyIncomplete(board, image),
	}
	keys := slices.Concat(
		slices.Collect(maps.Keys(b.textChanges)), slices.Collect(maps.Keys(b.bitChanges)),
		statedAgainstBits(board, image), statedAgainstBits(image, board))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if b.categoryOf(key).Guarded() && !b.followsEthernet(key) {
			b.sortKey(key)
		}
	}
	for _, key := range possibleBitChanges(board, image) {
		isSorted := slices.Contains(slices.Concat(b.differing, b.oneSided, b.doubtful), key)
		if !isSorted && b.categoryOf(key).Guarded() && !b.followsEthernet(key) {
			b.doubtful = append(b.doubtful, key)
		}
	}
	return b
}

func whyIncomplete(board, image *source.Source) string {
	if bothAreImages(board, image) && len(image.Image.Tables()) < len(board.Image.Tables()) {
		return "the image lacks a table of compiled settings that the card's firmware has"
	}
	if bothHaveTexts(board, image) {
		return ""
	}
	// No vendor ships a broken text, or two sets of tables for one board and release.
	looksEdited := image.ConfigErr != nil || (image.Config == nil && sameLabel(board, image))
	if board.PSID() == image.PSID() && (!looksEdited || sameTables(board, image)) {
		return ""
	}
	return "one side has no readable INI text"
}

func bothHaveTexts(board, image *source.Source) bool {
	return board.Config != nil && hasReliableText(image)
}

func (b *boardComparison) sortKey(key string) {
	change, textDiffers := b.textChanges[key]
	evidence, bitsDiffer := b.bitChanges[key]
	isUpdate := b.board.PSID() == b.image.PSID() && (!sameLabel(b.board, b.image) || sameTables(b.board, b.image))
	same, known := b.sameValue(key)
	switch {
	case bitsDiffer && !textDiffers && evidence == fieldmap.Probable && b.fromVendor:
		b.doubtful = append(b.doubtful, key)
	case bitsDiffer:
		b.differing = append(b.differing, key)
	case known && same:
	case known && (change.Kind == inicfg.Changed || !b.fromVendor || !b.restsOnProbablePlace(key)):
		b.differing = append(b.differing, key)
	case !textDiffers:
		b.doubtful = append(b.doubtful, key)
	case isUpdate:
		b.oneSided = append(b.oneSided, key)
	default:
		b.differing = append(b.differing, key)
	}
}

// sameValue compares a key's values. Each is read from the bits, or else from the text.
func (b boardComparison) sameValue(key string) (same, known bool) {
	onBoard, boardKnown := valueOf(b.board, key)
	inImage, imageKnown := valueOf(b.image, key)
	if !boardKnown || !imageKnown {
		return false, false
	}
	// Holds knows that a name such as FALCON and its number are one value.
	sameSpelling := inicfg.Normal(key, onBoard) == inicfg.Normal(key, inImage)
	return sameSpelling || b.board.View.Holds(key, inImage) || b.image.View.Holds(key, onBoard), true
}

func valueOf(s *source.Source, key string) (inicfg.Value, bool) {
	if value, located := s.View.Value(key); located {
		return value, true
	}
	setting, stated := s.Config.Compiled().Lookup(key)
	return setting.Value, stated
}

func (b boardComparison) restsOnProbablePlace(key string) bool {
	onBoard, _ := b.board.View.Read(key)
	inImage, _ := b.image.View.Read(key)
	return onBoard.Evidence == fieldmap.Probable || inImage.Evidence == fieldmap.Probable
}

// followsEthernet reports an InfiniBand lane polarity that now equals the board's own Ethernet
// one. That tells InfiniBand how the board is wired, and changes no wiring.
func (b boardComparison) followsEthernet(key string) bool {
	ethernetKey, isPolarity := offer.EthernetTwin(key)
	if !isPolarity || !offer.FollowsEthernet(key, b.image.Config.Compiled(), b.image.View) {
		return false
	}
	_, bitsDiffer := b.bitChanges[ethernetKey]
	same, _ := b.sameValue(ethernetKey)
	return same && !bitsDiffer
}

// addUnexcused takes over from the comparison with the card what this one, with the card's oldest
// backup, does not show to be the board's own. Under another PSID only the card's bits count.
func (b *boardComparison) addUnexcused(byCard boardComparison) {
	samePSID := byCard.board.PSID() == b.image.PSID()
	if samePSID && !sameTables(b.board, b.image) {
		b.whyIncomplete = cmp.Or(b.whyIncomplete, byCard.whyIncomplete)
	}
	for _, key := range byCard.differing {
		_, bitsDiffer := byCard.bitChanges[key]
		_, textDiffers := b.textChanges[key]
		textsAgree := bothHaveTexts(b.board, b.image) && !textDiffers
		if b.agrees(key) || (!bitsDiffer && (textsAgree || !samePSID)) {
			continue
		}
		b.differing = append(b.differing, key)
		if change, inText := byCard.textChanges[key]; inText {
			b.textChanges[key] = change // its section may decide its category
		}
	}
	b.oneSided = slices.DeleteFunc(b.oneSided, func(key string) bool { return slices.Contains(b.differing, key) })
}

// agrees reports that the image is shown to have the board's value of a key.
func (b boardComparison) agrees(key string) bool {
	if _, bitsDiffer := b.bitChanges[key]; bitsDiffer {
		return false
	}
	if sameTables(b.board, b.image) || b.followsEthernet(key) {
		return true
	}
	isOfKey := func(d fieldmap.Drift) bool { return d.Key == key }
	if b.image.View.Contradicts(key) || slices.ContainsFunc(b.image.View.Dropped(), isOfKey) {
		return false // the image's text cannot speak for its bits
	}
	if same, known := b.sameValue(key); known {
		return same
	}
	// The vendor's update for the same board may leave a key at its default, as the board does.
	reading, _ := b.image.View.Read(key)
	byDefault, hasDefault := b.image.View.Default(key)
	_, textDiffers := b.textChanges[key]
	isVendorsUpdate := b.fromVendor && b.board.Config != nil && b.board.PSID() == b.image.PSID()
	return isVendorsUpdate && !textDiffers && (!hasDefault || reading.Value == byDefault)
}

func (b boardComparison) categoryOf(key string) inicfg.Category {
	if change, textDiffers := b.textChanges[key]; textDiffers {
		return change.Category
	}
	return inicfg.Describe("", key).Category
}

func (b boardComparison) ofCategory(keys []string, category inicfg.Category) []string {
	var found []string
	for _, key := range keys {
		if b.categoryOf(key) == category {
			found = append(found, key)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
