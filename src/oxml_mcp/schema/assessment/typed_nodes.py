from xml.etree.ElementTree import Element


def bare_node(tag, attributes, scope):
    return Element(tag, attributes)
