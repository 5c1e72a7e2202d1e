package when

// places has a zone on each line, and names for it that the zone database lacks. A name on
// several lines is ambiguous. An abbreviation stands for its region, daylight saving included,
// because people write EST in July too.
const places = `UTC utc, gmt, z, zulu
Europe/London uk, united kingdom, britain, great britain, england, scotland, wales
Europe/London manchester, edinburgh, glasgow, bst, birmingham, cambridge
Europe/Dublin ireland, ist
Europe/Lisbon portugal, porto, lisboa, wet, west
Europe/Madrid spain, barcelona, valencia, seville, cordoba
Europe/Paris france, lyon, marseille
Europe/Berlin germany, deutschland, munich, munchen, hamburg, frankfurt, cologne
Europe/Berlin koln, stuttgart, cet, cest, central european
Europe/Amsterdam netherlands, holland, rotterdam, hague
Europe/Brussels belgium, antwerp
Europe/Zurich switzerland, geneva, basel, bern
Europe/Vienna austria, wien
Europe/Rome italy, roma, milan, milano, naples, turin
Europe/Copenhagen denmark
Europe/Oslo norway
Europe/Stockholm sweden, gothenburg
Europe/Helsinki finland
Europe/Warsaw poland, krakow
Europe/Prague czechia, czech republic
Europe/Bratislava slovakia
Europe/Budapest hungary
Europe/Ljubljana slovenia
Europe/Zagreb croatia
Europe/Belgrade serbia
Europe/Bucharest romania
Europe/Sofia bulgaria
Europe/Athens greece, eet, eest
Europe/Tallinn estonia
Europe/Riga latvia
Europe/Vilnius lithuania
Europe/Kyiv ukraine
Europe/Minsk belarus
Europe/Istanbul turkey, turkiye, ankara
Europe/Moscow russia, msk, saint petersburg, st petersburg
Atlantic/Reykjavik iceland
Asia/Yekaterinburg russia
Asia/Novosibirsk russia
Asia/Vladivostok russia
Asia/Nicosia cyprus
Asia/Tbilisi georgia
Asia/Yerevan armenia
Asia/Baku azerbaijan
Asia/Jerusalem israel, tel aviv, ist
Asia/Beirut lebanon
Asia/Amman jordan
Asia/Baghdad iraq
Asia/Riyadh saudi arabia, jeddah, ast
Asia/Qatar doha
Asia/Dubai uae, united arab emirates, abu dhabi, gst
Asia/Muscat oman
Asia/Tehran iran
Asia/Kabul afghanistan
Asia/Tashkent uzbekistan
Asia/Almaty kazakhstan, astana
Asia/Karachi pakistan, lahore, islamabad, pkt
Asia/Kolkata india, mumbai, bombay, delhi, new delhi, bangalore, bengaluru, chennai
Asia/Kolkata hyderabad, pune, ahmedabad, gurgaon, noida, ist
Asia/Colombo sri lanka
Asia/Kathmandu nepal
Asia/Dhaka bangladesh, bst
Asia/Yangon myanmar
Asia/Bangkok thailand
Asia/Phnom_Penh cambodia
Asia/Ho_Chi_Minh vietnam, hanoi, ho chi minh city
Asia/Kuala_Lumpur malaysia
Asia/Singapore sgt
Asia/Jakarta indonesia, wib, bandung, surabaya
Asia/Makassar indonesia, bali
Asia/Jayapura indonesia
Asia/Manila philippines
Asia/Shanghai china, beijing, shenzhen, guangzhou, cst
Asia/Hong_Kong hkt
Asia/Taipei taiwan
Asia/Seoul korea, south korea, kst
Asia/Tokyo japan, osaka, kyoto, jst
Australia/Sydney australia, aest, aedt
Australia/Brisbane australia, aest
Australia/Adelaide australia
Australia/Perth australia, awst
Pacific/Auckland new zealand, wellington, christchurch, nzst, nzdt
Pacific/Honolulu hawaii, hst
Africa/Cairo egypt
Africa/Casablanca morocco
Africa/Algiers algeria
Africa/Tunis tunisia
Africa/Dakar senegal
Africa/Accra ghana
Africa/Lagos nigeria, abuja, wat
Africa/Addis_Ababa ethiopia
Africa/Nairobi kenya, eat
Africa/Kampala uganda
Africa/Kigali rwanda
Africa/Dar_es_Salaam tanzania
Africa/Harare zimbabwe
Africa/Johannesburg south africa, cape town, durban, pretoria, sast
America/New_York us, usa, united states, america, eastern, et, est, edt, nyc, ny, new york city, boston
America/New_York washington dc, dc, washington, miami, atlanta, philadelphia, georgia, portland, cambridge
America/Chicago us, usa, united states, america, central, ct, cst, cdt, texas, austin
America/Chicago dallas, houston, minneapolis, nashville, birmingham
America/Denver us, usa, united states, america, mountain, mt, mst, mdt, colorado, salt lake city
America/Phoenix arizona, mst
America/Los_Angeles us, usa, united states, america, pacific, pt, pst, pdt, california, la, sf, san francisco
America/Los_Angeles bay area, palo alto, san diego, san jose, seattle, las vegas, washington, portland
America/Anchorage alaska
America/Halifax canada, ast
America/Toronto canada, ottawa, ontario, quebec
America/Winnipeg canada
America/Edmonton canada, calgary
America/Vancouver canada, victoria
Australia/Melbourne victoria
America/Mexico_City mexico, guadalajara
America/Cancun mexico
America/Tijuana mexico
America/Costa_Rica san jose
America/Havana cuba
America/Santo_Domingo dominican republic
America/Bogota colombia, medellin
America/Caracas venezuela
America/Guayaquil ecuador, quito
America/Lima peru
America/La_Paz bolivia
America/Santiago chile
America/Asuncion paraguay
America/Montevideo uruguay
America/Argentina/Buenos_Aires argentina, buenos aires, cordoba
America/Sao_Paulo brazil, brasil, rio, rio de janeiro, brasilia, brt
America/Manaus brazil, brasil`
