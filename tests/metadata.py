"""XMP packets and Google Takeout's JSON, as tests need them."""

import json


def xmp(attributes="", elements=""):
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:exif="http://ns.adobe.com/exif/1.0/"
    xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
    xmp:ModifyDate="2024-01-01T00:00:00" photoshop:City="Zürich" {attributes}>
   {elements}
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


def takeout(taken):
    """`taken` is a local time."""
    fields = {
        "title": "Zürich.jpg",
        "creationTime": {"timestamp": "1700000000"},
        "photoTakenTime": {"timestamp": str(int(taken.timestamp()))},
    }
    return json.dumps(fields, indent=2, ensure_ascii=False)
