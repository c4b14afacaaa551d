package demo

// The strings here go into JSON as they stand, so they are written escaped.

type city struct{ name, country, currency, depot string }

var cities = []city{
	{"London", "GB", "GBP", "uk/midlands"},
	{"Leeds", "GB", "GBP", "uk/midlands"},
	{"Dublin", "IE", "EUR", "uk/midlands"},
	{"Berlin", "DE", "EUR", "eu/central"},
	{"München", "DE", "EUR", "eu/central"},
	{"Kraków", "PL", "EUR", "eu/central"},
	{"Zürich", "CH", "CHF", "eu/central"},
	{"Malmö", "SE", "EUR", "eu/central"},
	{"Paris", "FR", "EUR", "eu/west"},
	{"Amsterdam", "NL", "EUR", "eu/west"},
	{"Málaga", "ES", "EUR", "eu/west"},
	{"Αθήνα", "GR", "EUR", "eu/central"},
	{"Chicago", "US", "USD", "us/east"},
	{"Montréal", "CA", "CAD", "us/east"},
	{"São Paulo", "BR", "USD", "us/east"},
	{"東京", "JP", "USD", "ap/east"},
	{"Singapore", "SG", "SGD", "ap/east"},
}

type product struct {
	sku, name string
	price     money
	grams     int
}

var products = []product{
	{"K-1040", "Cast iron pan", 3450, 2300},
	{"K-1172", "Cafetière", 2295, 640},
	{"K-1208", "Crème brûlée set", 1800, 720},
	{"K-1311", "Espresso grinder", 18900, 3100},
	{"A-2015", "Noise-cancelling headphones", 14999, 410},
	{"A-2230", "USB-C cable, 2 m", 899, 70},
	{"A-2406", `27\" monitor`, 27900, 5600},
	{"A-2551", "Mechanical keyboard", 9950, 980},
	{"H-3003", "Desk lamp", 4200, 1150},
	{"H-3127", "Wool blanket", 6500, 1400},
	{"H-3340", "Notebook, A5", 650, 210},
	{"S-4018", "Trail shoes", 8995, 690},
	{"S-4122", "Rain jacket", 12000, 380},
	{"S-4260", "Steel flask", 2110, 330},
}

// partner is the channel whose JSON encoder escapes slashes and all but ASCII.
const partner = "partner"

var channels = []string{"web", "web", "web", "web", "ios", "ios", "android", "android", partner}

var notes = []string{
	"Leave it with reception",
	"Gift wrap, please 🎁",
	`Ring the bell marked \"2/B\"`,
	`Side gate\nMind the step`,
	"Bitte nicht vor 9 Uhr, Tür im Hof",
	"置き配でお願いします",
}

var (
	cardSchemes    = []string{"visa", "visa", "mastercard", "amex"}
	carriers       = []string{"road-standard", "road-express", "air-priority"}
	declineReasons = []string{"insufficient funds", "expired card", "do not honour", "suspected fraud"}
)
