---- MODULE Variants ----
\* A variant is a record whose one field is its tag.
UNIT == "U_OF_UNIT"
Variant(tag, value) == [field \in {tag} |-> value]
VariantTag(variant) == CHOOSE field \in DOMAIN variant : TRUE
VariantGetUnsafe(tag, variant) == variant[tag]
VariantGetOrElse(tag, variant, default) == IF tag \in DOMAIN variant THEN variant[tag] ELSE default
VariantFilter(tag, variants) == {tagged[tag] : tagged \in {variant \in variants : tag \in DOMAIN variant}}
====
