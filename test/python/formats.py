"""Writes the formats that need a module or a reader program."""

import base64
import json
import zipfile


def write_gltf(file, mesh):
    points, faces = mesh.points.astype("<f4"), mesh.triangles.astype("<u4")
    data = points.tobytes() + faces.tobytes()
    bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    scene = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": faces.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": faces.nbytes},
        ],
        "buffers": [{"byteLength": len(data), "uri": uri}],
    }
    file.write_text(json.dumps(scene))
    return file


def write_3mf(file, mesh):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in mesh.points)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in mesh.triangles)
    with zipfile.ZipFile(file, "w") as package:
        package.writestr(
            "_rels/.rels",
            '<Relationships><Relationship Target="/3D/3dmodel.model" '
            'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
        )
        package.writestr(
            "3D/3dmodel.model",
            f'<model><resources><object id="1"><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles>'
            '</mesh></object></resources><build><item objectid="1"/></build></model>',
        )
    return file


def write_zip(file, member):
    with zipfile.ZipFile(file, "w") as archive:
        archive.write(member, member.name)
    return file / member.name
